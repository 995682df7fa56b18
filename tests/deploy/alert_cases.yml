# For `promtool test rules`. Each check lists all of the alerts that fire at that time.
rule_files: [../../deploy/chart/monitoring/alerts.yml]
tests:
  - name: A busy, healthy shop
    interval: 1m
    input_series:
      - &up
        series: up{job="rgnn"}
        values: 1x150
      - series: up{job="rgnn", instance="lost"}
        values: 0x150
      - series: rgnn_store_up{job="rgnn"}
        values: 1x150
      - series: rgnn_model_info{job="rgnn"}
        values: 1x150
      - series: rgnn_model_age_seconds{job="rgnn"}
        values: 90000+60x150
      - series: rgnn_repair_backlog{job="rgnn"}
        values: 40x150
      - series: rgnn_reviews_total{job="rgnn"}
        values: 0+600x150
      - series: rgnn_request_seconds_count{job="rgnn", route="/predict", status="200"}
        values: 0+1000x150
      - series: rgnn_request_seconds_count{job="rgnn", route="/predict", status="503"}
        values: 0+1x150
      - series: rgnn_request_seconds_count{job="rgnn", route="/readyz", status="503"}
        values: 0+50x150
      - series: rgnn_live_ratings_total{job="rgnn"}
        values: 0+600x150
      - series: rgnn_live_squared_error_total{job="rgnn"}
        values: 0+660x150
      - series: rgnn_model_validation_mse{job="rgnn"}
        values: 1x150
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 140m
        exp_samples: []

  - name: Every scrape fails, and then no replica is left
    interval: 1m
    input_series:
      - series: up{job="rgnn"}
        values: 1x10 0x10
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 18m
        exp_samples: [{labels: '{alertname="RgnnDown"}', value: 1}]
      - expr: *firing
        eval_time: 40m
        exp_samples: [{labels: '{alertname="RgnnDown"}', value: 1}]

  - name: The store blinks, and later goes down
    interval: 1m
    input_series:
      - *up
      - series: rgnn_store_up{job="rgnn"}
        values: 1 0 1 1 1 0x10
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 8m
        exp_samples: [{labels: '{alertname="RgnnStoreDown"}', value: 1}]

  - name: A first model never comes
    interval: 1m
    input_series:
      - *up
      - series: rgnn_store_up{job="rgnn"}
        values: 1x150
    promql_expr_test:
      - {expr: *firing, eval_time: 50m, exp_samples: []}
      - expr: *firing
        eval_time: 70m
        exp_samples: [{labels: '{alertname="RgnnNoModel"}', value: 1}]

  - name: One write gets a 507, and later another
    interval: 1m
    input_series:
      - *up
      - series: rgnn_request_seconds_count{job="rgnn", route="/reviews", status="507"}
        values: _x5 1x40 2x40
      - series: rgnn_request_seconds_count{job="rgnn", route="/predict", status="200"}
        values: 0+1000x150
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="RgnnStoreFull"}', value: 1}]
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 50m
        exp_samples: [{labels: '{alertname="RgnnStoreFull"}', value: 1}]

  - name: Probes do not hide failing requests
    interval: 1m
    input_series:
      - *up
      - series: rgnn_request_seconds_count{job="rgnn", route="/healthz", status="200"}
        values: 0+10000x150
      - series: rgnn_request_seconds_count{job="rgnn", route="/predict", status="200"}
        values: 0+100x150
      - series: rgnn_request_seconds_count{job="rgnn", route="/predict", status="503"}
        values: 0+5x150
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="RgnnRequestsFail"}', value: 1}]

  - name: A burst of 429s, and later a steady flow
    interval: 1m
    input_series:
      - *up
      - series: rgnn_request_seconds_count{job="rgnn", route="/reviews", status="429"}
        values: 0 500x30 500+5x40
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - expr: *firing
        eval_time: 55m
        exp_samples: [{labels: '{alertname="RgnnBusy"}', value: 1}]

  - name: One step is stuck in a quiet shop
    interval: 1m
    input_series:
      - *up
      - series: rgnn_repair_backlog{job="rgnn"}
        values: 1x150
    promql_expr_test:
      - {expr: *firing, eval_time: 25m, exp_samples: []}
      - expr: *firing
        eval_time: 35m
        exp_samples: [{labels: '{alertname="RgnnRepairBehind"}', value: 1}]

  - name: The model turns two days old
    interval: 1m
    input_series:
      - *up
      - series: rgnn_model_age_seconds{job="rgnn"}
        values: 172000+60x150
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="RgnnModelOld"}', value: 1}]

  - name: The live error is high, at first over too few ratings
    interval: 1m
    input_series:
      - *up
      - series: rgnn_live_ratings_total{job="rgnn"}
        values: 0+10x150
      - series: rgnn_live_squared_error_total{job="rgnn"}
        values: 0+14x150
      - series: rgnn_model_validation_mse{job="rgnn"}
        values: 1x150
    promql_expr_test:
      - {expr: *firing, eval_time: 90m, exp_samples: []}
      - expr: *firing
        eval_time: 120m
        exp_samples: [{labels: '{alertname="RgnnLiveErrorHigh"}', value: 1}]
