"""Instructions, stack frames, and the interpreter that runs, pauses and snapshots a program."""
