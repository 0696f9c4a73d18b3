"""Measure drift detection, on a simulated feed and on real posts."""
