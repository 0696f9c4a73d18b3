"""The models: a batch in, a result per item out."""
