{{- range .services }}
{{- $settings := mustFromJson .settings }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-{{ .port }}
data:
  level: {{ $settings.logging.level }}
  settings.json: {{ set $settings "port" .port | toJson | quote }}
  pod.json: |{{ toPrettyJson .pod | nindent 4 }}
{{- end }}
