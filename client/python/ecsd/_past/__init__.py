"""Searches of history, the change feed, and restores."""
