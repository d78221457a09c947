"""The Inspector panel, whose forms are generated from option declarations."""
