# A Prometheus rule file. docs/on-call.md says what to do about each alert.
# Give each shard a job of its own. The chart narrows every job=~".+" to that of its release.
groups:
  - name: tdset-controller
    rules:
      - alert: TDSetMorningFailed
        expr: max by (namespace, name) (tdset_start_failed{job=~".+"})
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Workloads of TDSet {{ $labels.namespace }}/{{ $labels.name }} have not started. See: kubectl tdset status {{ $labels.name }} -n {{ $labels.namespace }}"
      - alert: TDSetBoundaryMissed
        expr: |
          time() - max by (namespace, name) (tdset_next_change_timestamp_seconds{job=~".+"}) > 120
          or max by (namespace, name) (tdset_retrying{job=~".+"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "TDSet {{ $labels.namespace }}/{{ $labels.name }} is behind its schedule. Check the controller's log and the API server."
      # A process that starts late may catch up before its first scrape, so its counters
      # are never seen to rise. All that it has counted in its first 15 minutes is news.
      - alert: TDSetBoundaryLate
        expr: |
          count(
            increase(tdset_boundary_lateness_seconds_count{job=~".+"}[15m])
              > ignoring (le) increase(tdset_boundary_lateness_seconds_bucket{job=~".+", le=~"60(.0)?"}[15m]) + 0.5
            or
            tdset_boundary_lateness_seconds_count{job=~".+"}
              > ignoring (le) tdset_boundary_lateness_seconds_bucket{job=~".+", le=~"60(.0)?"}
              and time() - process_start_time_seconds{job=~".+"} < 900
          )
        labels: {severity: warning}
        annotations:
          summary: A workload was scaled over a minute after its boundary.
      - alert: TDSetStalled
        expr: max by (namespace, name, reason) (tdset_stalled{job=~".+", reason!="PodsNotReady"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "TDSet {{ $labels.namespace }}/{{ $labels.name }} is stalled: {{ $labels.reason }}. Its status names the cure."
      # A TDSet that is stalled has its own alert.
      - alert: ClusterTDSetStalled
        expr: max by (name, reason) (tdset_cluster_stalled{job=~".+", reason!="TDSetsStalled"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "ClusterTDSet {{ $labels.name }} is stalled: {{ $labels.reason }}. Its status names the cure."
      # A shard whose pods are all gone has no series, so it is known by those of the past day.
      - alert: TDSetControllerDown
        expr: |
          (max by (job) (max_over_time(tdset_leader{job=~".+"}[1d])) unless on (job) tdset_leader{job=~".+"} == 1)
          or on () absent(tdset_leader{job=~".+"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of tdset-controller{{ with $labels.job }} in the job {{ . }}{{ end }} is working, so its workloads are not scaled."
      # An informer that fails tries again at least once a minute. An error stays
      # in the range for three minutes, so this takes five minutes of them.
      - alert: TDSetControllerBlind
        expr: max by (job, instance) (increase(tdset_watch_errors_total{job=~".+"}[3m])) > 0
        for: 8m
        labels: {severity: critical}
        annotations:
          summary: "The watches of tdset-controller at {{ $labels.instance }} keep failing, so it works from old caches. Its log has the cause."
      - alert: TDSetNamespaceNotServed
        expr: max by (namespace) (tdset_namespace_forbidden{job=~".+"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The namespace {{ $labels.namespace }} is deleted, or forbidden to tdset-controller, so nothing in it is scaled."
