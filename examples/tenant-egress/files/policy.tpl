{{- /* One tenant. A bad network fails only this tenant, and its policies stay as they were. */}}
{{- $networks := .parameters.networks | nospace | splitList "," | compact }}
{{- range $networks }}
{{- if not (regexMatch `^[0-9]{1,3}(\.[0-9]{1,3}){3}/[0-9]{1,2}$` .) }}
{{- fail (printf "%q is not an IPv4 network such as 192.0.2.0/24" .) }}
{{- end }}
{{- end }}
{{- range .parameters.namespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tenant-egress
  namespace: {{ quote . }}
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {}
        {{- range $networks }}
        - ipBlock:
            cidr: {{ quote . }}
        {{- end }}
{{- end }}
