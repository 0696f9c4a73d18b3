# The GPU switch: add `-f deploy/compose.gpu.yml`. Needs the NVIDIA Container Toolkit.
services:
  triton:
    environment:
      FEEDWARDEN_MODELS_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
