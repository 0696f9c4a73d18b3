"""Recipes and measurements for the headline model, the translator and COMET."""
