"""From scores to actions and alerts."""
