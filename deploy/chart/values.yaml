# docs/reference/kubernetes.md walks through an install.

image:
  # Required: where you pushed the Dockerfile's two targets, each with its tag.
  serving: ""
  training: ""

# The name of a Secret of yours, with RGNN_STORE, RGNN_API_KEY and, if you like, RGNN_READ_KEY.
secret: rgnn

# Other variables of docs/reference/settings.md, such as RGNN_DURABILITY: managed.
settings: {}

# More fields for every pod's spec, such as imagePullSecrets or tolerations. Each `pod` below adds
# to these.
pod: {}

api:
  # With equal numbers there is no autoscaler.
  minReplicas: 2
  maxReplicas: 10
  # The share of the CPU request, in percent, that the autoscaler aims at.
  cpuTarget: 70
  # These suit one worker and up to 300,000 items. Each item takes 1.8 kB, and twice that while
  # a new model's items are loaded.
  resources:
    requests: {cpu: 1, memory: 1Gi}
    limits: {memory: 2Gi}
  pod: {}

trainer:
  # Turn it off to hold a rollback, and during an upgrade.
  enabled: true
  everyHours: 24
  # The CPU limit sets the number of its processes and threads.
  resources:
    requests: {cpu: 1, memory: 4Gi}
    limits: {cpu: 2, memory: 4Gi}
  pod: {}

dask:
  # With none, the trainer does all of the work in its own pod.
  workers: 0
  worker:
    resources:
      requests: {cpu: 1, memory: 2Gi}
      limits: {memory: 2Gi}
    pod: {}
  scheduler:
    resources:
      requests: {cpu: 250m, memory: 1Gi}
      limits: {memory: 2Gi}
    pod: {}

monitoring:
  # A ServiceMonitor and a PrometheusRule for the Prometheus Operator, and the dashboard in a
  # ConfigMap for Grafana's sidecar.
  enabled: false
  # The Secret's entry that Prometheus sends to /metrics. It must hold one key, not a list.
  secretKey: RGNN_READ_KEY
  # The labels by which your Prometheus selects them, such as release: kube-prometheus-stack.
  labels: {}
