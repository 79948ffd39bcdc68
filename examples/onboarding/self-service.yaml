# Anyone with `edit` in a namespace can onboard that namespace.
apiVersion: openbao.org/v1alpha1
kind: OpenBaoTenant
metadata:
  name: openbao
  namespace: ledger
spec:
  targetNamespace: ledger
