"""Text in, token IDs out."""
