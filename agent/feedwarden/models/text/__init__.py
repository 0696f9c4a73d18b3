"""Text features that several models share."""
