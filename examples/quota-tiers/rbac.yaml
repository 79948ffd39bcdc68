apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenon-quota-tiers
rules:
  - apiGroups: ['']
    resources: [resourcequotas]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenon-quota-tiers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tenon-quota-tiers
subjects:
  # For the release `tenon` in `tenon-system`.
  - kind: ServiceAccount
    name: tenon-managed-resources
    namespace: tenon-system
