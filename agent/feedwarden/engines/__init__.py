"""Ways to run a model by name: on Triton or in this process."""
