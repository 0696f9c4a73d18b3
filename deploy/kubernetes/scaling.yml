# KEDA reads the lag from Kafka itself, so scaling works even when no worker answers.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 2
  # More workers than a topic has partitions would sit idle.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      # Each change of size rebalances the consumer group.
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    # With no topic named, the lag is summed over all that the group reads.
    - type: kafka
      metadata:
        bootstrapServersFromEnv: FEEDWARDEN_KAFKA_BROKERS
        consumerGroupFromEnv: FEEDWARDEN_KAFKA_GROUP
        offsetResetPolicy: earliest
        lagThreshold: "5000"
        # Lag that stands still is an outage, which more workers would not help.
        excludePersistentLag: "true"
