# Lets the group named by a namespace's label edit it, or only view it in production.
# Whoever may label a namespace decides who gets in.
apiVersion: automation.kubensync.com/v1alpha1
kind: ManagedResource
metadata:
  name: rbac-from-label
spec:
  namespaceSelector:
    labelSelector:
      matchExpressions:
        - { key: example.com/group, operator: Exists }
  template:
    literal: |
      {{- $role := eq (index .Namespace.Labels "example.com/stage") "production" | ternary "view" "edit" }}
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        # A binding's role cannot change, so the name follows the role.
        name: team-{{ $role }}
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: {{ $role }}
      subjects:
        - apiGroup: rbac.authorization.k8s.io
          kind: Group
          name: {{ index .Namespace.Labels "example.com/group" | quote }}
