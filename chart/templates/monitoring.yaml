{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "tenon.labelledMetadata" (list $ "" .labels) }}
spec:
  selector:
    matchLabels: {{- include "tenon.selectorLabels" $ | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .interval | quote }}
{{- end }}
{{- end }}
{{- with .Values.metrics.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "tenon.labelledMetadata" (list $ "" .labels) }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.metrics.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "tenon.labelledMetadata" (list $ "-dashboard" .labels) }}
data:
  tenon.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- end }}
