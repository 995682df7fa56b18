{{- $labels := include "rgnn.labels" (list . "api") }}
{{- $api := .Values.api }}
{{- $scales := gt (int $api.maxReplicas) (int $api.minReplicas) }}
{{- $leaving := 5 }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ $labels }}
spec:
  {{- if not $scales }}
  replicas: {{ $api.minReplicas }}
  {{- end }}
  selector:
    matchLabels: {{ $labels }}
  # All new pods start together, so that two releases serve side by side only briefly.
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  progressDeadlineSeconds: 3600
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- include "rgnn.pod" (list . $api) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $leaving (dig "RGNN_DRAIN_SECONDS" 25 .Values.settings) 5 }}
      containers:
        - name: api
          {{- include "rgnn.container" (list . "serving" $api) | nindent 10 }}
          args: [serve, --port, "8000"]
          env:
            {{- include "rgnn.env" . | nindent 12 }}
            - name: RGNN_API_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secret }}, key: RGNN_API_KEY}
            - name: RGNN_READ_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secret }}, key: RGNN_READ_KEY, optional: true}
          ports:
            - {name: http, containerPort: 8000}
          # A pod answers nothing while it migrates a store.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 900
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # A new shop has no model until it has taken some reviews.
          readinessProbe:
            httpGet: {path: "/readyz?model=optional", port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          # Requests still arrive until every node has heard that the pod is leaving.
          lifecycle:
            preStop:
              exec: {command: [sleep, {{ quote $leaving }}]}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{ $labels }}
  maxUnavailable: 1
  # While Redis is down no pod is ready, and that must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ $labels }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ quote .Release.Name }}}
  minReplicas: {{ $api.minReplicas }}
  maxReplicas: {{ $api.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $api.cpuTarget }}}
  behavior:
    # After a publish every pod reloads its items, and more pods would not shorten that.
    scaleUp: {stabilizationWindowSeconds: 120}
{{- end }}
