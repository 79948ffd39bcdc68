groups:
  - name: tenon
    rules:
      - alert: TenonHasNoLeader
        expr: max(tenon_leader) == 0 or absent(tenon_leader)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of Tenon is rendering.
          description: Nothing is deleted meanwhile. Check the pods, and their logs for errors about the lease.
      - alert: TenonWebhooksUnreachable
        expr: min(tenon_webhooks_reachable) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API server cannot call Tenon's webhooks.
          description: Edits to strict objects fail, and tenant-wide quotas are not enforced. /readyz gives the cause.
      - alert: TenonCertificateExpiring
        expr: min(tenon_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The webhooks' certificate expires within a week.
          description: It should have been renewed by now. The logs, or cert-manager's, say why it was not.
      - alert: TenonDeletionsHeld
        expr: max by (api) (tenon_held_deletions) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The deletion brake holds {{ $value }} objects of the {{ $labels.api }} API.'
          description: Undo the change, or approve it with the token in the owner's conditions.
      - alert: TenonOwnersFailing
        expr: max by (api) (tenon_failing_owners) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} owners of the {{ $labels.api }} API are failing.'
          description: What they rendered before stays in place. Their conditions name the cause.
      - alert: TenonObjectsContested
        expr: max by (api) (tenon_contested_objects) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Another controller keeps changing {{ $value }} objects of the {{ $labels.api }} API.'
          description: The owner's conditions name it. Leave the field out of the template, or ignore it.
      - alert: TenonWatchesStale
        expr: max(tenon_watch_staleness_seconds) > 600 or max(tenon_failing_watches) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Some of Tenon's watches are failing or silent.
          description: Changes and drift go unnoticed there. Check the API server, and the accounts' RBAC.
      - alert: TenonQueueSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(tenon_queue_delay_seconds_bucket[10m]))) > 60
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Work waits over a minute in Tenon's queue.
          description: Check the API server's latency and 429 responses, and the pod's CPU.
      - alert: TenonRequestsFailing
        expr: sum(rate(tenon_requests_total{code=~"5..|error"}[10m])) / sum(rate(tenon_requests_total[10m])) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of Tenon's requests to the API server fail.
          description: Check the API server and the admission webhooks that it calls.
