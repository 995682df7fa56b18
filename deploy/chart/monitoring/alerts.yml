# Prometheus alerts for the signs in docs/reference/monitoring.md. They expect a scrape job named `rgnn`.
groups:
  - name: rgnn
    rules:
      - alert: RgnnDown
        expr: absent(up{job="rgnn"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica can be scraped
          description: All are down, or Prometheus does not send one of the service's keys.

      - alert: RgnnStoreDown
        expr: count(rgnn_store_up{job="rgnn"} == 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot use the store
          description: Redis is down, stalled or loading. Replicas recover once it is back.

      - alert: RgnnNoModel
        expr: count(rgnn_store_up{job="rgnn"} == 1) unless count(rgnn_model_info{job="rgnn"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No model is published
          description: Predictions and lists get a 503. Read the trainer's log.

      # A counter first appears at its first count, where `increase` sees no change.
      - alert: RgnnStoreFull
        expr: |
          count(
            increase(rgnn_request_seconds_count{job="rgnn", status="507"}[10m]) > 0
            or (
              rgnn_request_seconds_count{job="rgnn", status="507"}
              unless last_over_time(rgnn_request_seconds_count{job="rgnn", status="507"}[1h] offset 10m)
            )
          )
        labels: {severity: critical}
        annotations:
          summary: Writes get a 507
          description: Redis's memory or a disk is full. Make room. Reads still work.

      - alert: RgnnRequestsFail
        expr: |
          sum(rate(rgnn_request_seconds_count{job="rgnn", route!="/readyz", status=~"5.."}[5m]))
          / sum(rate(rgnn_request_seconds_count{job="rgnn", route!~"/healthz|/readyz|/metrics"}[5m]))
          > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests fail
          description: The replicas' logs give each failure's route and code.

      - alert: RgnnBusy
        expr: sum(rate(rgnn_request_seconds_count{job="rgnn", status="429"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Callers keep getting a 429
          description: Post in batches, or add workers. Load a backlog with `rgnn import`.

      # The backlog counts the writes that are under way too, so a busy shop always has some.
      - alert: RgnnRepairBehind
        expr: |
          max(rgnn_repair_backlog{job="rgnn"}) > 10 * (
            (sum(rate(rgnn_reviews_total{job="rgnn"}[5m])) or vector(0))
            + (sum(rate(rgnn_events_total{job="rgnn"}[5m])) or vector(0))
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The repair backlog does not clear
          description: Profiles are catching up with a large import, or repairs fail. Read the replicas' logs.

      # The limit is the hours between trainings, and a day more.
      - alert: RgnnModelOld
        expr: min(rgnn_model_age_seconds{job="rgnn"}) / 3600 > 24 + 24
        labels: {severity: warning}
        annotations:
          summary: A new model is over a day late
          description: The trainer is down, its models are refused, or nothing changed. Read its log.

      # With fewer ratings, chance alone could raise the error that much.
      - alert: RgnnLiveErrorHigh
        expr: |
          sum(increase(rgnn_live_squared_error_total{job="rgnn"}[1d]))
          / (sum(increase(rgnn_live_ratings_total{job="rgnn"}[1d])) >= 500)
          > 1.25 * max(rgnn_model_validation_mse{job="rgnn"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The live error is over a quarter above the validation error
          description: The shop has changed since training. Train more often.
