"""The Timing chart panel, which shows and edits a procedure as a grid of time steps and control signals."""
