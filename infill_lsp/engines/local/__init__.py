"""Engines that run in a child process on this machine."""
