# Something to try it on.
apiVersion: v1
kind: Namespace
metadata:
  name: ledger
  labels:
    example.com/exposure: internal
---
apiVersion: v1
kind: Namespace
metadata:
  name: storefront
  labels:
    example.com/exposure: public
