"""Benchmarks: the editor's own session, beside llama.vim's request."""
