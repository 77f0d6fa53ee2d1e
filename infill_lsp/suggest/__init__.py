"""The pipeline from a cursor to a suggestion."""
