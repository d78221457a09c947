"""Hopfield nets and BAMs in the window."""
