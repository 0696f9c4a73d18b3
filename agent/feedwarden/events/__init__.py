"""The records that enter and leave Feedwarden."""
