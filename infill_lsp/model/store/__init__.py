"""Where models come from: the catalogue, the hub, and those already on disk."""
