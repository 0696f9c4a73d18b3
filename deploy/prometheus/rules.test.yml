# promtool test rules deploy/prometheus/rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: one dead worker is tolerated, none alive pages
    interval: 1m
    input_series:
      - {series: 'up{job="feedwarden", instance="a"}', values: 0x20}
      - {series: 'up{job="feedwarden", instance="b"}', values: 1x10 0x9}
    alert_rule_test:
      - {alertname: FeedwardenNoWorker, eval_time: 10m}
      - alertname: FeedwardenNoWorker
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No worker is running, so nothing is moderated."}

  - name: a blip is silent, a lasting or stuttering outage pages
    interval: 30s
    input_series:
      - {series: 'feedwarden_outage{job="feedwarden", service="triton"}', values: 0 1 0x8 1x10}
      - {series: 'feedwarden_retries_total{job="feedwarden", service="kafka"}', values: 0x10 1+1x10}
    alert_rule_test:
      - {alertname: FeedwardenOutage, eval_time: 4m}
      - alertname: FeedwardenOutage
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: page, job: feedwarden, service: triton}
            exp_annotations: {summary: Workers are waiting for triton.}
          - exp_labels: {severity: page, job: feedwarden, service: kafka}
            exp_annotations: {summary: Workers are waiting for kafka.}

  - name: one stuck partition is lag, a burst is not
    interval: 1m
    input_series:
      - {series: 'feedwarden_lag_seconds{job="feedwarden", topic="images", partition="0"}', values: 0x20}
      - {series: 'feedwarden_lag_seconds{job="feedwarden", topic="images", partition="1"}', values: 0 90 90 0x5 120x10}
    alert_rule_test:
      - {alertname: FeedwardenLagHigh, eval_time: 7m}
      - alertname: FeedwardenLagHigh
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: page, job: feedwarden, topic: images}
            exp_annotations: {summary: The oldest waiting post in images is 2m 0s old.}

  - name: one post lost to retention pages
    interval: 1m
    input_series:
      - {series: 'feedwarden_overtaken_posts_total{job="feedwarden", topic="images"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: FeedwardenPostsExpired, eval_time: 5m}
      - alertname: FeedwardenPostsExpired
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, job: feedwarden, topic: images}
            exp_annotations: {summary: Kafka deleted posts in images before they were read.}

  - name: only the slow kind is reported
    interval: 1m
    input_series:
      - {series: 'feedwarden_latency_seconds_bucket{job="feedwarden", kind="image", le="10.0"}', values: 0+80x20}
      - {series: 'feedwarden_latency_seconds_bucket{job="feedwarden", kind="image", le="30.0"}', values: 0+100x20}
      - {series: 'feedwarden_latency_seconds_bucket{job="feedwarden", kind="image", le="+Inf"}', values: 0+100x20}
      - {series: 'feedwarden_latency_seconds_bucket{job="feedwarden", kind="comment", le="10.0"}', values: 0+99x20}
      - {series: 'feedwarden_latency_seconds_bucket{job="feedwarden", kind="comment", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: FeedwardenLatencyHigh, eval_time: 8m}
      - alertname: FeedwardenLatencyHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden, kind: image}
            exp_annotations: {summary: One image in twenty waits over 10 s for its decision.}

  - name: dead letters count as a share, and also when nothing else arrives
    interval: 1m
    input_series:
      - {series: 'feedwarden_decisions_total{job="feedwarden"}', values: 0+1000x20 20000x20}
      - {series: 'feedwarden_dead_letters_total{job="feedwarden", cause="malformed"}', values: 0+5x40}
      - {series: 'feedwarden_decisions_total{job="thin"}', values: 0+1x40}
      - {series: 'feedwarden_dead_letters_total{job="thin", cause="malformed"}', values: 0x30 2x9}
    alert_rule_test:
      - {alertname: FeedwardenDeadLetters, eval_time: 20m}
      - alertname: FeedwardenDeadLetters
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden}
            exp_annotations: {summary: Over 1% of posts are going to the dead-letter topic.}

  - name: silence matters only on a feed that was busy
    interval: 1m
    input_series:
      - {series: 'feedwarden_decisions_total{job="feedwarden"}', values: 0+500x10 5000x50}
      - {series: 'feedwarden_decisions_total{job="thin"}', values: 0+1x10 10x50}
    alert_rule_test:
      - {alertname: FeedwardenFeedSilent, eval_time: 30m}
      - alertname: FeedwardenFeedSilent
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden}
            exp_annotations: {summary: "No decision for 30 minutes, on a feed that was busy."}

  - name: a Triton gets time to load, and Redis to restart
    interval: 1m
    input_series:
      - {series: 'up{job="triton", instance="a"}', values: 0x5 1x15}
      - {series: 'up{job="triton", instance="b"}', values: 0x20}
      - {series: 'feedwarden_redis_errors_total{job="feedwarden"}', values: 0 5x10 5+5x20}
    alert_rule_test:
      - alertname: FeedwardenTritonDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: ticket, job: triton, instance: b}
            exp_annotations: {summary: Triton at b does not answer.}
      - {alertname: FeedwardenRedisFailing, eval_time: 12m}
      - alertname: FeedwardenRedisFailing
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden}
            exp_annotations: {summary: Workers are going on without Redis.}

  - name: two workers raise one drift alert, which holds through their restart and then clears
    interval: 1m
    input_series:
      - series: 'feedwarden_drift{job="feedwarden", instance="a", kind="comment", signal="label:hate", value="hate"}'
        values: 0x4 1 1 stale _ 1 0x10
      - series: 'feedwarden_drift{job="feedwarden", instance="b", kind="comment", signal="label:hate", value="hate"}'
        values: 0x4 1 1 stale _ 1 0x10
      - series: 'feedwarden_drift{job="feedwarden", instance="a", kind="comment", signal="label:sentiment", value="positive"}'
        values: 0x4 1x4 0x10
    alert_rule_test:
      - {alertname: FeedwardenRateUp, eval_time: 4m}
      - alertname: FeedwardenRateUp
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: page, job: feedwarden, kind: comment, signal: "label:hate", value: hate}
            exp_annotations: {summary: 'More comments than usual get "hate" (label:hate).'}
          - exp_labels: {severity: ticket, job: feedwarden, kind: comment, signal: "label:sentiment", value: positive}
            exp_annotations: {summary: 'More comments than usual get "positive" (label:sentiment).'}
      - {alertname: FeedwardenRateDown, eval_time: 8m}
      - {alertname: FeedwardenMixChanged, eval_time: 8m}
      - {alertname: FeedwardenRateUp, eval_time: 16m}

  - name: a fall is reported, and a mix once however many of its values moved
    interval: 1m
    input_series:
      - {series: 'feedwarden_drift{job="feedwarden", kind="image", signal="action", value="alert"}', values: 0 -1 -1}
      - {series: 'feedwarden_drift{job="feedwarden", kind="comment", signal="language", value="en"}', values: 0 -1 -1}
      - {series: 'feedwarden_drift{job="feedwarden", kind="comment", signal="language", value="ru"}', values: 0 1 1}
    alert_rule_test:
      - {alertname: FeedwardenRateUp, eval_time: 2m}
      - alertname: FeedwardenRateDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden, kind: image, signal: action, value: alert}
            exp_annotations: {summary: 'Fewer images than usual get "alert" (action).'}
      - alertname: FeedwardenMixChanged
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: ticket, job: feedwarden, kind: comment, signal: language}
            exp_annotations: {summary: The language mix of comments has changed.}
