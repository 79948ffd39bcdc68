{{- if .Values.managedResources.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "tenon.clusterMetadata" (list . "-managed-resources") }}
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch]
  # Setting blockOwnerDeletion needs this where OwnerReferencesPermissionEnforcement is on, as on OpenShift.
  - apiGroups: [automation.kubensync.com]
    resources: [managedresources/finalizers]
    verbs: [update]
---
{{ include "tenon.clusterRoleBinding" (list . "-managed-resources" "-managed-resources") }}
{{- end }}
