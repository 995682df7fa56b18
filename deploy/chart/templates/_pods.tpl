{{/* Takes the root and a component's name, and gives one line of JSON. */}}
{{- define "rgnn.labels" -}}
{{- dict
  "app.kubernetes.io/name" "rgnn"
  "app.kubernetes.io/instance" (first .).Release.Name
  "app.kubernetes.io/component" (last .)
  | toJson -}}
{{- end }}

{{/* What every pod's spec holds. Takes the root and the component's values. */}}
{{- define "rgnn.pod" -}}
{{- $own := fromYaml (include "rgnn.podDefaults" .) -}}
{{- $given := mergeOverwrite (deepCopy (first .).Values.pod) (deepCopy (last .).pod) -}}
{{- /* A volume that is given replaces the default one of its name, and no other. */ -}}
{{- $volumes := dict -}}
{{- range concat $own.volumes (default list $given.volumes) -}}
{{- $_ := set $volumes .name . -}}
{{- end -}}
{{- $listed := list -}}
{{- range $volumes -}}
{{- $listed = append $listed . -}}
{{- end -}}
{{- mergeOverwrite $own $given (dict "volumes" $listed) | toYaml -}}
{{- end }}

{{- define "rgnn.podDefaults" -}}
# Kubernetes would otherwise add variables for each Service, and their names can be ours or Dask's.
enableServiceLinks: false
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
volumes:
  - {name: tmp, emptyDir: {}}
  - {name: artifacts, emptyDir: {}}
  - name: redis-ca
    secret:
      secretName: {{ quote (first .).Values.secret }}
      items: [{key: ca.pem, path: ca.pem}]
      optional: true
{{- end }}

{{/* What every container holds. Takes the root, the image's name and the component's values. */}}
{{- define "rgnn.container" -}}
{{- $name := index . 1 -}}
{{- $missing := printf "set image.%s to where you pushed the Dockerfile's %s target" $name $name -}}
image: {{ get (first .).Values.image $name | required $missing | quote }}
resources: {{ toJson (last .).resources }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  - {name: artifacts, mountPath: /app/artifacts}
  - {name: redis-ca, mountPath: /etc/rgnn, readOnly: true}
{{- end }}

{{/* The variables of every container that opens the store. */}}
{{- define "rgnn.env" -}}
- name: RGNN_STORE
  valueFrom:
    secretKeyRef: {name: {{ quote .Values.secret }}, key: RGNN_STORE}
{{- range $name, $value := .Values.settings }}
{{- if has $name (list "RGNN_STORE" "RGNN_API_KEY" "RGNN_READ_KEY") }}
{{- fail (printf "settings are stored as plain text; put %s in the Secret %s" $name $.Values.secret) }}
{{- end }}
- name: {{ quote $name }}
  {{- /* `quote` alone would write a large number as 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}
