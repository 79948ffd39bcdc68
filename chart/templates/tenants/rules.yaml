{{- if .Values.tenants.enabled }}
{{- /*
A Tenant's rules are annotations on its namespaces (src/apis/tenants/rules.ts), so these three policies serve any
number of tenants. An update is judged only on what it adds: a new rule leaves existing objects editable.
*/}}
{{ include "tenon.rulePolicy" (list . "-tenant-workloads") }}
    resourceRules:
      - apiGroups: ['', apps, batch]
        apiVersions: [v1]
        resources:
          - pods
          - pods/ephemeralcontainers
          - replicationcontrollers
          - deployments
          - replicasets
          - statefulsets
          - daemonsets
          - jobs
          - cronjobs
        operations: [CREATE, UPDATE]
  variables:
    - name: rules
      expression: namespaceObject.metadata.annotations
    # The pod spec as it will be, and then as it was.
    - name: pods
      expression: >-
        (oldObject == null ? [dyn(object)] : [dyn(object), dyn(oldObject)]).map(workload,
        request.kind.kind == 'Pod' ? workload.spec :
        (request.kind.kind == 'CronJob' ? workload.spec.jobTemplate.spec : workload.spec).template.spec)
    - name: containers
      expression: >-
        variables.pods.map(pod,
        pod.containers + pod.?initContainers.orValue([]) + pod.?ephemeralContainers.orValue([]))
    - name: allImages
      expression: >-
        variables.pods.transformList(index, pod, variables.containers[index].map(container, container.?image.orValue('')) +
        pod.?volumes.orValue([]).map(volume, has(volume.image), volume.image.?reference.orValue('')))
    - name: refusedImages
      expression: >-
        variables.allImages[0].filter(image, !(image in variables.allImages[?1].orValue([])) &&
        !variables.rules['tenon.dev/allowed-registries'].split(',').exists(registry,
        image.matches('^(localhost|[^/]*[.:A-Z][^/]*)/') ? registry != '' && image.startsWith(registry + '/') : registry == ''))
    - name: priorityClasses
      expression: variables.pods.map(pod, pod.?priorityClassName.orValue(''))
    - name: accounts
      expression: variables.pods.map(pod, pod.?serviceAccountName.orValue('default'))
    - name: hostPorts
      expression: >-
        variables.pods.transformList(index, pod, variables.containers[index].map(container,
        container.?ports.orValue([]).filter(port, has(port.hostPort) || pod.?hostNetwork.orValue(false))
        .map(port, port.?hostPort.orValue(port.containerPort))))
    - name: newPriorityClass
      expression: "variables.priorityClasses[?1] == variables.priorityClasses[?0] ? [] : [variables.priorityClasses[0]]"
  validations:
    {{- include "tenon.allowList" (dict "list" "priority-classes" "what" "priority class" "values" "variables.newPriorityClass") | nindent 4 }}
    - expression: "!('tenon.dev/allowed-registries' in variables.rules) || variables.refusedImages == []"
      messageExpression: >-
        "image '" + variables.refusedImages[0] + "' is from a registry that is not allowed for this tenant: use one of '" +
        variables.rules['tenon.dev/allowed-registries'].split(',').join("', '") + "'"
      reason: Forbidden
    - expression: >-
        !('tenon.dev/denied-service-accounts' in variables.rules) || variables.accounts[?1] == variables.accounts[?0] ||
        !(variables.accounts[0] in variables.rules['tenon.dev/denied-service-accounts'].split(','))
      messageExpression: >-
        "service account '" + variables.accounts[0] + "' is denied for this tenant: set serviceAccountName to another"
      reason: Forbidden
    - expression: >-
        !('tenon.dev/deny-host-ports' in variables.rules) || variables.hostPorts[0].all(ports, ports.all(port,
        variables.hostPorts[?1].orValue([]).exists(before, port in before)))
      message: 'hostPort is not allowed for tenants: expose the port through a Service'
      reason: Forbidden
---
{{ include "tenon.rulePolicy" (list . "-tenant-storage") }}
    resourceRules:
      - apiGroups: ['']
        apiVersions: [v1]
        resources: [persistentvolumeclaims]
        operations: [CREATE, UPDATE]
  variables:
    - name: rules
      expression: namespaceObject.metadata.annotations
    # The old annotation overrides the field. A claim with neither can bind only a volume that has no class, so it
    # is judged when it gets a class or a volume.
    - name: classes
      expression: >-
        (oldObject == null ? [object] : [object, oldObject]).map(claim,
        'volume.beta.kubernetes.io/storage-class' in claim.metadata.?annotations.orValue({}) ?
        [claim.metadata.annotations['volume.beta.kubernetes.io/storage-class']] :
        has(claim.spec.storageClassName) ? [claim.spec.storageClassName] : has(claim.spec.volumeName) ? [dyn('')] : [])
    - name: newClasses
      expression: variables.classes[0].filter(name, !(name in variables.classes[?1].orValue([])))
  validations:
    {{- include "tenon.allowList" (dict "list" "storage-classes" "what" "storage class" "values" "variables.newClasses") | nindent 4 }}
---
{{ include "tenon.rulePolicy" (list . "-tenant-ingresses") }}
    resourceRules:
      - apiGroups: [networking.k8s.io, route.openshift.io]
        apiVersions: [v1]
        resources: [ingresses, routes]
        operations: [CREATE, UPDATE]
  variables:
    - name: rules
      expression: namespaceObject.metadata.annotations
    - name: versions
      expression: "oldObject == null ? [dyn(object)] : [dyn(object), dyn(oldObject)]"
    # Controllers differ on whether the field or the old annotation wins, so both must be allowed.
    - name: classes
      expression: >-
        variables.versions.map(ingress,
        [ingress.?spec.ingressClassName, ingress.metadata.?annotations[?'kubernetes.io/ingress.class']]
        .map(class, class.hasValue(), class.value())).map(names, names == [] ? [dyn('')] : names)
    - name: newClasses
      expression: >-
        request.kind.kind == 'Route' ? [] : variables.classes[0].filter(name, !(name in variables.classes[?1].orValue([])))
    # A rule without a host, or an Ingress without rules, answers for every host: that is the wildcard ''.
    - name: hosts
      expression: >-
        variables.versions.map(entry, request.kind.kind == 'Route' ?
        [dyn(entry.spec.?wildcardPolicy.orValue('') == 'Subdomain' ?
        '*' + entry.spec.?host.orValue('').find('[.].*') : entry.spec.?host.orValue(''))] :
        entry.spec.?rules.orValue([{}]).map(rule, rule.?host.orValue('')))
    - name: newHosts
      expression: >-
        variables.hosts[0].filter(host, !(host in variables.hosts[?1].orValue([]))) +
        (request.kind.kind == 'Route' ? [] : variables.versions[0].spec.?tls.orValue([]).map(tls,
        tls.?hosts.orValue([]).filter(host, !variables.versions[?1].?spec.tls.orValue([]).exists(before,
        host in before.?hosts.orValue([])))).map(names, names != [], names.join(',')).join(',').split(',')
        .filter(host, host != ''))
    - name: refusedHosts
      expression: >-
        variables.newHosts.filter(host,
        'tenon.dev/deny-wildcard-hosts' in variables.rules && (host == '' || host.startsWith('*')) ||
        ('tenon.dev/allowed-hosts' in variables.rules || 'tenon.dev/allowed-hosts-regex' in variables.rules) &&
        !variables.rules[?'tenon.dev/allowed-hosts'].optMap(list, host in list.split(',')).orValue(false) &&
        !variables.rules[?'tenon.dev/allowed-hosts-regex'].optMap(regex, host.matches(regex)).orValue(false))
  validations:
    {{- include "tenon.allowList" (dict "list" "ingress-classes" "what" "ingress class" "values" "variables.newClasses") | nindent 4 }}
    - expression: variables.refusedHosts == []
      messageExpression: >-
        "host '" + variables.refusedHosts[0] + "' is not allowed for this tenant: use one that its hostValidationConfig " +
        "permits" + ('tenon.dev/deny-wildcard-hosts' in variables.rules ? ", and no wildcard" : "")
      reason: Forbidden
{{- end }}
