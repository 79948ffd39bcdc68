# Gives each namespace the quota of its tier. An unknown tier fails that namespace, which keeps the quota it had.
apiVersion: automation.kubensync.com/v1alpha1
kind: ManagedResource
metadata:
  name: quota-tiers
spec:
  namespaceSelector:
    labelSelector:
      matchExpressions:
        - { key: example.com/tier, operator: Exists }
  template:
    literal: |
      {{- $tiers := dict
            "small" (dict "cpu" "4" "memory" "8Gi")
            "large" (dict "cpu" "32" "memory" "128Gi") }}
      {{- $name := index .Namespace.Labels "example.com/tier" }}
      {{- if not (hasKey $name $tiers) }}{{ fail "example.com/tier must be small or large" }}{{ end }}
      {{- $tier := get $name $tiers }}
      apiVersion: v1
      kind: ResourceQuota
      metadata:
        name: tier
      spec:
        hard:
          requests.cpu: {{ quote $tier.cpu }}
          requests.memory: {{ quote $tier.memory }}
