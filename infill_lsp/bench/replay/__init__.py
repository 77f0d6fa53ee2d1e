"""`infill bench typing`: real files, typed again through the language server and the baseline."""
