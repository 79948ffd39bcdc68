# Something to try it on.
apiVersion: v1
kind: Namespace
metadata:
  name: billing-dev
  labels:
    example.com/group: billing
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing-live
  labels:
    example.com/group: billing
    example.com/stage: production
