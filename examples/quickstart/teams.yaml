# Each team asks for the baseline with its own values.
apiVersion: v1
kind: Namespace
metadata:
  name: payments
  labels:
    example.com/team: 'true'
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: baseline
  namespace: payments
spec:
  templateRef:
    name: team-baseline
    namespace: platform
  parameters:
    - name: contact
      value: payments@example.com
    - name: size
      value: large
---
apiVersion: v1
kind: Namespace
metadata:
  name: search
  labels:
    example.com/team: 'true'
---
apiVersion: templates.v2.stakater.com/v2alpha1
kind: TemplateInstance
metadata:
  name: baseline
  namespace: search
spec:
  templateRef:
    name: team-baseline
    namespace: platform
  parameters:
    - name: contact
      value: search@example.com
