# A team with two namespaces, a private sandbox for each named owner and editor, and rules for what it runs.
apiVersion: tenantoperator.stakater.com/v1beta3
kind: Tenant
metadata:
  name: checkout
spec:
  quota: standard
  accessControl:
    owners:
      users: [lead@example.com]
    editors:
      groups: [checkout-developers]
    viewers:
      groups: [support]
  namespaces:
    withTenantPrefix: [dev, live]
    sandboxes:
      enabled: true
      private: true
    metadata:
      common:
        labels:
          pod-security.kubernetes.io/enforce: baseline
      sandbox:
        annotations:
          example.com/user: '{{ TENANT.USERNAME }}'
      specific:
        - namespaces: [checkout-live]
          labels:
            pod-security.kubernetes.io/enforce: restricted
  storageClasses:
    allowed: [standard]
  imageRegistries:
    allowed: [registry.example.com]
  hostValidationConfig:
    allowedRegex: ^[a-z0-9-]+\.checkout\.example\.com$
    denyWildcards: true
