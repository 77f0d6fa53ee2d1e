"""Drives a real Neovim for the test_neovim*.py files."""
