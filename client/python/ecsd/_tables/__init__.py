"""Tables of pandas and Arrow: those that results become, and those that are written."""
