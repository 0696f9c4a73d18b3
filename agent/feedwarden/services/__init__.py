"""Kafka, Redis, Triton and Prometheus on this machine, without root or Docker."""
