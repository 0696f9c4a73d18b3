"""Build and measure the language detector."""
