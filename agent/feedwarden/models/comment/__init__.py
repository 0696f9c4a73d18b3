"""Sentiment, offence and hate in comments."""
