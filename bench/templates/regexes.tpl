{{- range .services }}
{{- $name := regexReplaceAll "[^a-z0-9]+" (lower .name) "-" }}
{{- if not (regexMatch "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" $name) }}{{ fail "bad name" }}{{ end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  version: {{ regexFind `\d+\.\d+\.\d+` .image | quote }}
  mirror: {{ regexReplaceAll `^([^/]+)/(.+):(.+)$` .image "mirror.example/${2}:${3}" | quote }}
  words: {{ regexSplit `\s+` (trim .description) -1 | len | quote }}
  flags: {{ regexFindAll `--[a-z]+` .script -1 | join " " | quote }}
{{- end }}
