"""The inspector, whose forms are made from declared options."""
