# docs/settings.md explains each value.

# Namespaces, besides the release's, whose Templates and instances may reach other namespaces.
trustedNamespaces: []
# Groups that the tenancy rules do not bind.
bypassedGroups: [system:masters]

templates:
  enabled: true
  # Repository URLs that a Template outside the trusted namespaces may pull Helm charts from.
  helmRepositories: []
  # RBAC rules for the account <release>-template-operator-v2, cluster-wide.
  extraRules: []

managedResources:
  enabled: true
  # RBAC rules for the account <release>-managed-resources, cluster-wide.
  extraRules: []

tenants:
  enabled: true
  extraRules: []

onboarding:
  enabled: true
  # Defaults to the release's namespace.
  operatorNamespace: ''
  # The OpenBao controller's ServiceAccount in that namespace.
  controllerServiceAccount: openbao-operator-controller
  # Label each target namespace for the `restricted` Pod Security level.
  restrictPodSecurity: false
  extraRules: []

# Lets instances use serviceAccountRef. The operator may then act as any ServiceAccount in the cluster.
impersonation:
  enabled: false

# A change that would delete more than this many objects, and more than this share of what it affects, is held.
brake:
  objects: 50
  fraction: 0.5

renderLimits: {}

crds:
  install: true

webhook:
  enabled: true
  # The base URL of an operator that runs outside the cluster.
  url: ''
  # The pods' port, which the control plane's firewall must let through.
  port: 9443
  timeoutSeconds: 5

# Have cert-manager issue the webhooks' certificate. Otherwise Tenon does.
certManager:
  enabled: false
  # Defaults to a self-signed Issuer of the release's own.
  issuerRef: {}

metrics:
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: '1'

image:
  repository: tenon-operator
  # Defaults to the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2
logLevel: info
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# Defaults to spreading over nodes and zones where it can.
topologySpreadConstraints: []
extraEnvVars: []
extraVolumes: []
extraVolumeMounts: []
