groups:
  - name: tdset-controller
    rules:
      - alert: TDSetBoundaryMissed
        expr: time() - max by (namespace, name) (tdset_next_change_timestamp_seconds) > 120 or max by (namespace, name) (tdset_retrying)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "TDSet {{ $labels.namespace }}/{{ $labels.name }} is behind its schedule. Check the controller's log and the API server."
      - alert: TDSetBoundaryLate
        expr: sum(increase(tdset_boundary_lateness_seconds_count[15m])) > sum(increase(tdset_boundary_lateness_seconds_bucket{le=~"60(.0)?"}[15m])) + 0.5
        labels: {severity: warning}
        annotations:
          summary: A workload was scaled over a minute after its boundary.
      - alert: TDSetStalled
        expr: max by (namespace, name, reason) (tdset_stalled)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "TDSet {{ $labels.namespace }}/{{ $labels.name }} is stalled: {{ $labels.reason }}. Its status names the cure."
      - alert: TDSetControllerDown
        expr: absent(tdset_leader == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of tdset-controller is working, so nothing is scaled.
