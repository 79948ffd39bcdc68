{{- define "labels" }}{{ toYaml .labels }}{{ end }}
{{- range .services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-{{ .port }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  template:
    spec:
      containers: {{- list .pod | toYaml | nindent 8 }}
{{- end }}
