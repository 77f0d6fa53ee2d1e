"""What a GGUF file says of itself: header, vocabulary, markers and family."""
