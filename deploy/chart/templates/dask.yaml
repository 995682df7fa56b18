{{- if and .Values.trainer.enabled .Values.dask.workers }}
{{- $scheduler := include "rgnn.labels" (list . "scheduler") }}
{{- $worker := include "rgnn.labels" (list . "worker") }}
# Dask runs any code that reaches a scheduler or a worker, and workers know the store's password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-dask
  labels: {{ $scheduler }}
spec:
  podSelector:
    matchLabels: {{ omit (fromJson $scheduler) "app.kubernetes.io/component" | toJson }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [scheduler, worker]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {{ include "rgnn.labels" (list . "trainer") }}}
        - podSelector: {matchLabels: {{ $scheduler }}}
        - podSelector: {matchLabels: {{ $worker }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-scheduler
  labels: {{ $scheduler }}
spec:
  selector: {{ $scheduler }}
  ports:
    - {name: dask, port: 8786, targetPort: dask}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-scheduler
  labels: {{ $scheduler }}
spec:
  replicas: 1
  selector:
    matchLabels: {{ $scheduler }}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {{ $scheduler }}
    spec:
      {{- include "rgnn.pod" (list . .Values.dask.scheduler) | nindent 6 }}
      containers:
        - name: scheduler
          {{- include "rgnn.container" (list . "training" .Values.dask.scheduler) | nindent 10 }}
          command: [dask, scheduler]
          # Even without its dashboard, Dask serves HTTP at that address.
          args: [--port=8786, --no-dashboard, --dashboard-address=127.0.0.1:0]
          ports:
            - {name: dask, containerPort: 8786}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-worker
  labels: {{ $worker }}
spec:
  replicas: {{ .Values.dask.workers }}
  selector:
    matchLabels: {{ $worker }}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {{ $worker }}
    spec:
      {{- include "rgnn.pod" (list . .Values.dask.worker) | nindent 6 }}
      containers:
        - name: worker
          {{- include "rgnn.container" (list . "training" .Values.dask.worker) | nindent 10 }}
          command: [dask, worker]
          args:
            - tcp://{{ .Release.Name }}-scheduler:8786
            - --nthreads=1
            # This is all of the container's limit. Dask's default divides it by the node's cores.
            - --memory-limit=1.0
            - --no-dashboard
            - --dashboard-address=127.0.0.1:0
          env:
            {{- include "rgnn.env" . | nindent 12 }}
{{- end }}
