apiVersion: v1
kind: ResourceQuota
metadata:
  name: tier
  namespace: reports
spec:
  hard:
    requests.cpu: "4"
    requests.memory: 8Gi
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: tier
  namespace: warehouse
spec:
  hard:
    requests.cpu: "32"
    requests.memory: 128Gi
