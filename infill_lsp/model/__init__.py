"""What a GGUF file says of itself, and where models come from."""
