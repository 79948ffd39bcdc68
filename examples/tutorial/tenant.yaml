apiVersion: tenantoperator.stakater.com/v1beta1
kind: Quota
metadata:
  name: two-pods
spec:
  resourcequota:
    hard:
      pods: '2'
---
apiVersion: tenantoperator.stakater.com/v1beta3
kind: Tenant
metadata:
  name: bakery
spec:
  quota: two-pods
  accessControl:
    owners:
      users: [owner@example.com]
  namespaces:
    withTenantPrefix: [dev, live]
