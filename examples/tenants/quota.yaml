# Each Tenant that names this Quota gets the budget once, for all its namespaces together.
apiVersion: tenantoperator.stakater.com/v1beta1
kind: Quota
metadata:
  name: standard
spec:
  resourcequota:
    hard:
      requests.cpu: '8'
      requests.memory: 16Gi
      requests.storage: 100Gi
  # A budget for CPU and memory refuses containers that request none, so give them defaults.
  limitrange:
    limits:
      - type: Container
        defaultRequest: { cpu: 100m, memory: 128Mi }
