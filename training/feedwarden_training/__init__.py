"""Training recipes, evaluation and benchmarks for Feedwarden."""
