{{- range .services }}
{{- $labels := merge (dict "app" .name "port" (toString .port)) .labels $.defaults.labels }}
{{- $resources := mergeOverwrite (deepCopy $.defaults.resources) (dig "pod" "resources" dict .) }}
{{- $public := omit $labels "cost-centre" }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota-{{ .port }}
  labels:
    {{- range keys $public | sortAlpha }}
    {{ . }}: {{ get $public . | quote }}
    {{- end }}
spec:
  hard:
    {{- range $kind, $amounts := pick $resources "limits" "requests" }}
    {{- if hasKey $amounts "cpu" }}
    {{ $kind }}.cpu: {{ pluck "cpu" $amounts $.defaults.resources.limits | first | quote }}
    {{- end }}
    {{- end }}
{{- end }}
