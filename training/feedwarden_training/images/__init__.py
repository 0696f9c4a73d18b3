"""Train, evaluate and time the image model."""
