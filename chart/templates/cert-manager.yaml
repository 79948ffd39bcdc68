{{- if and .Values.webhook.enabled .Values.certManager.enabled }}
{{- if not .Values.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "tenon.metadata" (list . "") }}
spec:
  selfSigned: {}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "tenon.metadata" (list . "-webhook") }}
spec:
  secretName: {{ .Release.Name }}-webhook-tls
  issuerRef: {{ .Values.certManager.issuerRef | default (dict "name" .Release.Name) | toJson }}
  commonName: tenon-webhook
  {{- $host := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
  {{- with .Values.webhook.url }}{{ $host = (urlParse .).hostname }}{{ end }}
  {{ regexMatch "^[0-9.]+$|:" $host | ternary "ipAddresses" "dnsNames" }}: [{{ quote $host }}]
{{- end }}
