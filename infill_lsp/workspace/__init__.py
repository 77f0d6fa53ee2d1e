"""The one gate for all text that leaves a file."""
