# Scrapes under the job names that the rules expect: `feedwarden` and `triton`.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: feedwarden
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [feedwarden, triton]}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
