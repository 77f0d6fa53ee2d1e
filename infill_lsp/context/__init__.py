"""Snippets from outside the prompt's window."""
