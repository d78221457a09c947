"""What every part of the window builds on: the session, commands, dialogs and small widgets."""
