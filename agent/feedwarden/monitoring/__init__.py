"""Metrics, drift detection and logs."""
