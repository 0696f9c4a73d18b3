apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: feedwarden
resources:
  - namespace.yml
  - worker.yml
  - triton.yml
  - redis.yml
  - network.yml
  - scaling.yml # needs KEDA
  - monitors.yml # needs the Prometheus Operator

# Set these to where you pushed the images.
images:
  - {name: feedwarden-worker, newName: registry.example.com/feedwarden-worker, newTag: 0.1.0}
  - {name: feedwarden-triton, newName: registry.example.com/feedwarden-triton, newTag: 0.1.0}

# A change here rolls the workers. Secrets go in a Secret named `feedwarden`.
configMapGenerator:
  - name: feedwarden
    literals:
      - FEEDWARDEN_KAFKA_BROKERS=kafka.kafka.svc:9092
      - FEEDWARDEN_KAFKA_GROUP=feedwarden
      - FEEDWARDEN_REDIS_URL=redis://redis:6379
      - FEEDWARDEN_TRITON_URL=triton:8001
