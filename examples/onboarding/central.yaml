# From the chart's onboarding.operatorNamespace, by default the release's, a request may target any namespace.
apiVersion: openbao.org/v1alpha1
kind: OpenBaoTenant
metadata:
  name: payroll
  namespace: tenon-system
spec:
  targetNamespace: payroll
  quota:
    hard:
      pods: '10'
