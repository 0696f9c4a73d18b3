# Redis and Triton have no password here, so only workers may reach them. Metrics stay open.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: feedwarden
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: feedwarden}
      ports: [{port: grpc}, {port: redis}]
    - ports: [{port: metrics}]
