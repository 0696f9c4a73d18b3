#!/bin/sh
# Prints the alert rules as a PrometheusRule: deploy/kubernetes/rules.sh | kubectl apply -f -
set -eu
cat <<END
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: feedwarden, namespace: feedwarden}
spec:
END
sed 's/^/  /' "$(dirname "$0")/../prometheus/rules.yml"
