"""Benchmarks: the editor's own pipeline, beside llama.vim's request."""
