"""Training and evaluation of the comment model."""
