apiVersion: v2
name: tenon
description: Renders Go templates into tenants' namespaces and keeps the results there
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.33.0-0'
