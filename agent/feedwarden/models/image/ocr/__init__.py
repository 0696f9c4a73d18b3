"""Find and read the text in a picture."""
