"""Hate and its target in an image, from its bytes."""
