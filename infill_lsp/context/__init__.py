"""What may be read, and what must never be."""
