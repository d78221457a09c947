"""A project and its learned state on disk, and the copies that outlive a crash."""
