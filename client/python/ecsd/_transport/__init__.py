"""Connections, and requests that run exactly once across them."""
