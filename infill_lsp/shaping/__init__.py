"""Turns what the model says into an edit that fits the text around the cursor."""
