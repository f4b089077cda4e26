"""The protocol's tables and frames, and its errors, features, times and positions."""
