"""The HTML report on a labelled file."""
