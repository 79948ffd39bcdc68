# Values for Tenon's chart. Templates in `platform` are trusted, and both APIs may write everyday kinds.
trustedNamespaces: [platform]

templates:
  extraRules: &rules
    - apiGroups: ['']
      resources: [configmaps, secrets, serviceaccounts, services, resourcequotas, limitranges]
      verbs: &all [get, list, watch, create, update, patch, delete]
    - apiGroups: [networking.k8s.io]
      resources: [networkpolicies]
      verbs: *all
    - apiGroups: [apps]
      resources: [deployments]
      verbs: *all

managedResources:
  extraRules: *rules
