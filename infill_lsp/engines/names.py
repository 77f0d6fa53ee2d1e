"""The values of the setting `engine`."""

ENGINE_NAMES = ("embedded", "llama-server", "openai", "ollama", "ctransformers")
