# Each alert has an entry under its own name in docs/operations.md.
groups:
  - name: feedwarden-service
    rules:
      - alert: FeedwardenNoWorker
        expr: absent(up{job="feedwarden"} == 1)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No worker is running, so nothing is moderated.

      - alert: FeedwardenOutage
        # The second half catches an outage that lets an attempt through now and then.
        expr: >
          max by (job, service) (feedwarden_outage) > 0
          or sum by (job, service) (rate(feedwarden_retries_total[1m])) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Workers are waiting for {{ $labels.service }}.

      - alert: FeedwardenLagHigh
        expr: max by (job, topic) (feedwarden_lag_seconds) > 60
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The oldest waiting post in {{ $labels.topic }} is {{ $value | humanizeDuration }} old.

      - alert: FeedwardenPostsExpired
        expr: sum by (job, topic) (increase(feedwarden_overtaken_posts_total[30m])) > 0
        labels: {severity: page}
        annotations:
          summary: Kafka deleted posts in {{ $labels.topic }} before they were read.

      - alert: FeedwardenLatencyHigh
        expr: >
          histogram_quantile(0.95, sum by (job, kind, le) (rate(feedwarden_latency_seconds_bucket[5m])))
          > 10
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One {{ $labels.kind }} in twenty waits over 10 s for its decision.

      - alert: FeedwardenDeadLetters
        expr: >
          sum by (job) (increase(feedwarden_dead_letters_total[10m])) > 10
          and
          sum by (job) (increase(feedwarden_dead_letters_total[10m]))
          > 0.01 * sum by (job) (increase(feedwarden_decisions_total[10m]))
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of posts are going to the dead-letter topic.

      - alert: FeedwardenFeedSilent
        expr: >
          sum by (job) (increase(feedwarden_decisions_total[30m])) == 0
          and sum by (job) (increase(feedwarden_decisions_total[1d])) > 1000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: No decision for 30 minutes, on a feed that was busy.

      - alert: FeedwardenTritonDown
        expr: up{job="triton"} == 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Triton at {{ $labels.instance }} does not answer.

      - alert: FeedwardenRedisFailing
        expr: sum by (job) (rate(feedwarden_redis_errors_total[2m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Workers are going on without Redis.

  # Workers have already tested these, so there is no `for`. The range bridges a restart.
  - name: feedwarden-drift
    rules:
      - alert: FeedwardenRateUp
        expr: >
          max by (job, kind, signal, value)
          (max_over_time(feedwarden_drift{signal=~"label:.*|action"}[5m])) > 0
        labels:
          severity: '{{ if match "^(hate|offensive|alert|not_assessed)$" $labels.value }}page{{ else }}ticket{{ end }}'
        annotations:
          summary: More {{ $labels.kind }}s than usual get "{{ $labels.value }}" ({{ $labels.signal }}).

      - alert: FeedwardenRateDown
        expr: >
          min by (job, kind, signal, value)
          (min_over_time(feedwarden_drift{signal=~"label:.*|action"}[5m])) < 0
        labels: {severity: ticket}
        annotations:
          summary: Fewer {{ $labels.kind }}s than usual get "{{ $labels.value }}" ({{ $labels.signal }}).

      - alert: FeedwardenMixChanged
        expr: >
          count by (job, kind, signal) (
            max_over_time(feedwarden_drift{signal!~"label:.*|action"}[5m]) > 0
            or min_over_time(feedwarden_drift{signal!~"label:.*|action"}[5m]) < 0
          )
        labels: {severity: ticket}
        annotations:
          summary: The {{ $labels.signal }} mix of {{ $labels.kind }}s has changed.
