"""The whole stream on local services, from one command."""
