"""Instructions and frames, and the machine that runs, pauses and copies them."""
