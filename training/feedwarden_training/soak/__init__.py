"""A long run of workers under faults, to show that no post is lost."""
