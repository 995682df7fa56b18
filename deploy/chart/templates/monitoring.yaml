{{- if .Values.monitoring.enabled }}
{{- $api := include "rgnn.labels" (list . "api") }}
{{- $labels := merge (fromJson $api) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{ $api }}
  endpoints:
    - port: http
      authorization:
        credentials: {name: {{ quote .Values.secret }}, key: {{ quote .Values.monitoring.secretKey }}}
---
{{- /* The rules are narrowed to this release, and learn how often it trains. */}}
{{- $rules := .Files.Get "monitoring/alerts.yml"
  | replace `job="rgnn"` (printf "job=%q, namespace=%q" .Release.Name .Release.Namespace)
  | replace "> 24 + 24" (printf "> %d + 24" (int .Values.trainer.everyHours))
  | fromYaml }}
{{- range (first $rules.groups).rules }}
{{- $_ := merge .labels (dict "job" $.Release.Name "namespace" $.Release.Namespace) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ toJson $labels }}
spec:
  {{- toYaml $rules | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  rgnn.json: |
    {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
