apiVersion: v1
kind: Namespace
metadata:
  name: bakery-trial
  labels:
    stakater.com/tenant: bakery
