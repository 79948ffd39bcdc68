# Something to try it on.
apiVersion: v1
kind: Namespace
metadata:
  name: reports
  labels:
    example.com/tier: small
---
apiVersion: v1
kind: Namespace
metadata:
  name: warehouse
  labels:
    example.com/tier: large
