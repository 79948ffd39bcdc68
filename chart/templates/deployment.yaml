apiVersion: apps/v1
kind: Deployment
{{ include "tenon.metadata" (list . "") }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels: {{- include "tenon.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "tenon.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: tenon
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --namespace={{ .Release.Namespace }}
            - --release={{ .Release.Name }}
            - --webhook-address=:{{ .Values.webhook.port }}
            - --http-address=:8080
            - --log-level={{ .Values.logLevel }}
          {{- with .Values.extraEnvVars }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: webhook, containerPort: {{ .Values.webhook.port }} }
            - { name: http, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # The API server reaches the webhooks through the Service, which lists a pod only once it is ready.
          readinessProbe:
            httpGet: { path: /readyz/admission, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          lifecycle:
            # Keep answering admission requests until the Service has dropped this pod.
            preStop:
              sleep: { seconds: 3 }
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 1Gi }
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}{{ toYaml . | nindent 8 }}{{ else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tenon.selectorLabels" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
---
apiVersion: v1
kind: Service
{{ include "tenon.metadata" (list . "") }}
spec:
  selector: {{- include "tenon.selectorLabels" . | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
    - { name: http, port: 8080, targetPort: http }
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "tenon.metadata" (list . "") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "tenon.selectorLabels" . | nindent 6 }}
{{- end }}
