"""Posts from the files and feeds that users have, and decisions in the form they want back."""
