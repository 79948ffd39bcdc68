# Something to try it on.
apiVersion: v1
kind: Namespace
metadata:
  name: ledger
---
apiVersion: v1
kind: Namespace
metadata:
  name: payroll
