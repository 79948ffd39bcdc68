{{- range .services }}
{{- $name := printf "%s-%s" $.release .name | lower | replace "_" "-" | trunc 63 | trimSuffix "-" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  title: {{ .description | trim | title | quote }}
  variable: {{ .name | upper | replace "-" "_" | quote }}
  address: {{ printf "%s.%s.svc:%d" $name $.release .port | quote }}
  registry: {{ splitList "/" .image | first | quote }}
  pinned: {{ or (contains "@" .image) (not (hasSuffix ":latest" .image)) | quote }}
  token: {{ cat $name .port | b64enc }}
  script: |{{ .script | nindent 4 }}
{{- end }}
