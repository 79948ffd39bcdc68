# Something to try it on.
apiVersion: tenantoperator.stakater.com/v1beta1
kind: Quota
metadata:
  name: modest
spec:
  resourcequota:
    hard:
      pods: '20'
---
apiVersion: tenantoperator.stakater.com/v1beta3
kind: Tenant
metadata:
  name: maps
  annotations:
    egress.example.com/allow: 192.0.2.0/24
spec:
  quota: modest
  accessControl:
    owners:
      groups: [maps-team]
  namespaces:
    withTenantPrefix: [dev, live]
