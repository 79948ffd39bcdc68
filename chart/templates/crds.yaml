{{- /* Templates, not crds/, so that they upgrade with the release. `npm run generate` writes the files. */}}
{{- range $api := include "tenon.enabledApis" . | fromYaml }}
{{- if $.Values.crds.install }}
{{- range $path, $_ := $.Files.Glob (printf "files/crds/*.%s.json" $api.group) }}
{{- $crd := $.Files.Get $path | fromJson }}
---
apiVersion: {{ $crd.apiVersion }}
kind: {{ $crd.kind }}
metadata:
  name: {{ $crd.metadata.name }}
  labels: {{- include "tenon.labels" $ | nindent 4 }}
  annotations:
    # Deleting a CRD deletes its objects, and with them what they rendered.
    helm.sh/resource-policy: keep
spec: {{ toJson $crd.spec }}
{{- end }}
{{- end }}
{{- range $path, $_ := $.Files.Glob (printf "files/policies/*.%s.json" $api.group) }}
{{- $suffix := printf "-%s-fields" (base $path | splitList "." | first) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "tenon.clusterMetadata" (list $ $suffix) }}
spec: {{ $.Files.Get $path | fromJson | toJson }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "tenon.clusterMetadata" (list $ $suffix) }}
spec:
  policyName: {{ $.Release.Name }}{{ $suffix }}
  validationActions: [Deny]
{{- end }}
{{- end }}
