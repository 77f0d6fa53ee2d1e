"""Local inline code completion from a fill-in-the-middle GGUF model."""
