"""Engines on a server that is known by its address."""
