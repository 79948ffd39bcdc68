{{- if .Values.webhook.enabled }}
# Every webhook is in this one object: the operator keeps its caBundles, and takes its certificate's names from it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "tenon.clusterMetadata" (list . "") }}
  {{- if .Values.certManager.enabled }}
  annotations:
    tenon.dev/certificate-issuer: cert-manager
  {{- end }}
webhooks:
  # Matches only the operator's own dry run, by which it learns that the API server can reach it.
  - name: probe.tenon.dev
    {{- include "tenon.webhookClient" (list . "/probe") | nindent 4 }}
    failurePolicy: Fail
    sideEffects: None
    objectSelector:
      matchLabels:
        tenon.dev/probe: {{ .Release.Name | quote }}
    rules:
      - apiGroups: [coordination.k8s.io]
        apiVersions: [v1]
        resources: [leases]
        operations: [CREATE]
  {{- if .Values.templates.enabled }}
  - name: sync-enforcement.templates.v2.stakater.com
    {{- include "tenon.webhookClient" (list . "/validate-rendered-resource") | nindent 4 }}
    failurePolicy: Fail
    sideEffects: None
    objectSelector:
      matchLabels:
        tenon.dev/strict: 'true'
    rules:
      - apiGroups: ['*']
        apiVersions: ['*']
        resources: ['*', '*/status']
        operations: [UPDATE, DELETE]
    matchConditions:
      - name: not-tenon
        expression: {{ printf "!(request.userInfo.username in %s)" (include "tenon.ownUsers" .) | quote }}
      # The last name is theirs when the controller manager runs without --use-service-account-credentials.
      - name: not-cleanup
        expression: >-
          !(request.userInfo.username in [
          'system:serviceaccount:kube-system:namespace-controller',
          'system:serviceaccount:kube-system:generic-garbage-collector',
          'system:kube-controller-manager'])
      # An object that is already being deleted must be able to lose its finalizers.
      - name: was-strict-and-live
        expression: >-
          oldObject.metadata.?labels[?'tenon.dev/strict'].orValue('') == 'true' &&
          !has(oldObject.metadata.deletionTimestamp)
      # Status is for controllers to write, but some kinds let a status write change labels.
      - name: not-only-status
        expression: >-
          !has(request.subResource) || request.subResource == '' || object.metadata.?labels != oldObject.metadata.?labels
  {{- end }}
  {{- if .Values.tenants.enabled }}
  {{- include "tenon.quotaWebhook" . | nindent 2 }}
  {{- end }}
{{- end }}
