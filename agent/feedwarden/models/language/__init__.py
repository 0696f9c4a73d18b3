"""Which language each word of a post is in."""
