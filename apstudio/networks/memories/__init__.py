"""Hopfield nets and bidirectional associative memories."""
