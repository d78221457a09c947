"""The Memory panel, for Hopfield nets and BAMs."""
