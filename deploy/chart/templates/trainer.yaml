{{- if .Values.trainer.enabled }}
{{- $labels := include "rgnn.labels" (list . "trainer") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-trainer
  labels: {{ $labels }}
spec:
  replicas: 1
  selector:
    matchLabels: {{ $labels }}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- include "rgnn.pod" (list . .Values.trainer) | nindent 6 }}
      containers:
        - name: trainer
          {{- include "rgnn.container" (list . "training" .Values.trainer) | nindent 10 }}
          args:
            - train
            - --every={{ .Values.trainer.everyHours }}h
            {{- if .Values.dask.workers }}
            - --cluster=tcp://{{ .Release.Name }}-scheduler:8786
            {{- end }}
          env:
            {{- include "rgnn.env" . | nindent 12 }}
            {{- if not (hasKey .Values.settings "OMP_NUM_THREADS") }}
            # Torch would start a thread for each of the node's cores, whatever the limit.
            - name: OMP_NUM_THREADS
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
            {{- end }}
{{- end }}
