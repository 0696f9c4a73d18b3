"""From a post to what the models say about it, one pipeline per kind."""
