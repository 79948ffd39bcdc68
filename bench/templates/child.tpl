{{- $team := .parameters.team }}
{{- $spaces := mustFromJson .parameters.spaces }}
{{- $admins := mustFromJson .parameters.admins | join "," }}
{{- $tags := mustFromJson .parameters.tags }}
{{- range $key, $value := $tags }}
{{- if not (kindIs "string" $value) }}{{ fail (printf "tag %q is a %s" $key (kindOf $value)) }}{{ end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $team | quote }}
  namespace: {{ .parameters.home | quote }}
data:
  spaces: {{ join "," $spaces | quote }}
  admins: {{ $admins | quote }}
{{- range $space := $spaces }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: team
  namespace: {{ $space | quote }}
  {{- with $tags }}
  labels:
    {{- range $key, $value := . }}
    {{ $key | quote }}: {{ $value | quote }}
    {{- end }}
  {{- end }}
data:
  team: {{ $team | quote }}
  admins: {{ $admins | quote }}
{{- end }}
