{{- $settings := pick .Values "trustedNamespaces" "bypassedGroups" "impersonation" "brake" "renderLimits" }}
{{- range $key, $_ := include "tenon.apis" . | fromYaml }}
{{- $_ := set $settings $key (omit (get $.Values $key) "extraRules") }}
{{- end }}
{{- $_ := set $settings.onboarding "operatorNamespace" (.Values.onboarding.operatorNamespace | default .Release.Namespace) }}
# The operator watches this and takes up a change without a new pod.
apiVersion: v1
kind: ConfigMap
{{ include "tenon.metadata" (list . "-settings") }}
data:
  settings.json: | {{- toPrettyJson $settings | nindent 4 }}
