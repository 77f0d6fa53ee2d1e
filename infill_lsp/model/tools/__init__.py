"""Tools that write GGUF files: importing a checkpoint, and stamping markers."""
