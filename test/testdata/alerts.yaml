# Cases for promtool test rules. Each lists exactly the alerts that fire at a time.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: all is well, with a standby, a hand-over, a prompt boundary and watches that fail for three minutes
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller", instance="1"}', values: 1x10 0x20}
      - {series: 'tdset_leader{job="a/tdset-controller", instance="2"}', values: 0x11 1x20}
      - {series: 'process_start_time_seconds{job="a/tdset-controller", instance="1"}', values: 0x30}
      - {series: 'tdset_boundary_lateness_seconds_count{job="a/tdset-controller", instance="1"}', values: 1x5 2x25}
      - {series: 'tdset_boundary_lateness_seconds_bucket{job="a/tdset-controller", instance="1", le="60.0"}', values: 1x5 2x25}
      - {series: 'tdset_watch_errors_total{job="a/tdset-controller", instance="1"}', values: 0x5 8 16 24x23}
      - {series: 'tdset_next_change_timestamp_seconds{job="a/tdset-controller", namespace="shop", name="nights"}', values: 360x6 90000x24}
      - {series: 'tdset_retrying{job="a/tdset-controller", namespace="shop", name="nights"}', values: _x5 1 stale}
      - {series: 'tdset_stalled{job="a/tdset-controller", namespace="shop", name="nights", reason="Conflict"}', values: 1x3 stale}
    promql_expr_test:
      - {eval_time: 30m, expr: 'max_over_time(ALERTS{alertstate="firing"}[30m])'}

  - name: a morning fails, and recovers
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x20}
      - {series: 'tdset_stalled{job="a/tdset-controller", namespace="shop", name="nights", reason="PodsNotReady"}', values: 1x10 stale}
      - {series: 'tdset_start_failed{job="a/tdset-controller", namespace="shop", name="nights"}', values: 1x10 stale}
    alert_rule_test:
      - alertname: TDSetMorningFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, name: nights}
            exp_annotations: {summary: "Workloads of TDSet shop/nights have not started. See: kubectl tdset status nights -n shop"}
    promql_expr_test:
      - {eval_time: 8m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', exp_samples: [{labels: '{alertname="TDSetMorningFailed"}', value: 1}]}
      - {eval_time: 12m, expr: *firing}

  - name: two ClusterTDSets are stalled, one of them only by its TDSets
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x20}
      - {series: 'tdset_cluster_stalled{job="a/tdset-controller", name="nights", reason="Forbidden"}', values: 1x10 stale}
      - {series: 'tdset_cluster_stalled{job="a/tdset-controller", name="weekends", reason="TDSetsStalled"}', values: 1x10 stale}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - {eval_time: 8m, expr: *firing, exp_samples: [{labels: '{alertname="ClusterTDSetStalled"}', value: 1}]}

  - name: another stall, seen by two replicas
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x20}
      - {series: 'tdset_stalled{job="a/tdset-controller", instance="1", namespace="shop", name="nights", reason="Conflict"}', values: 1x10}
      - {series: 'tdset_stalled{job="a/tdset-controller", instance="2", namespace="shop", name="nights", reason="Conflict"}', values: 1x10}
    promql_expr_test:
      - {eval_time: 5m, expr: *firing, exp_samples: [{labels: '{alertname="TDSetStalled"}', value: 1}]}

  - name: one boundary passes unheeded, and the write of another keeps failing
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x20}
      - {series: 'tdset_next_change_timestamp_seconds{job="a/tdset-controller", namespace="shop", name="nights"}', values: 60x20}
      - {series: 'tdset_retrying{job="a/tdset-controller", namespace="shop", name="peak"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 7m, expr: *firing, exp_samples: [{labels: '{alertname="TDSetBoundaryMissed"}', value: 2}]}

  - name: a process that has run for long is late
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="a/tdset-controller"}', values: -9000x60}
      - {series: 'tdset_boundary_lateness_seconds_count{job="a/tdset-controller"}', values: 5x20 6x40}
      - {series: 'tdset_boundary_lateness_seconds_bucket{job="a/tdset-controller", le="60"}', values: 4x60}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - {eval_time: 22m, expr: *firing, exp_samples: &late [{labels: '{alertname="TDSetBoundaryLate"}', value: 1}]}
      - {eval_time: 40m, expr: *firing}

  - name: a new pod makes up for a boundary before its first scrape
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="a/tdset-controller"}', values: _x10 590x50}
      - {series: 'tdset_boundary_lateness_seconds_count{job="a/tdset-controller"}', values: _x10 1x50}
      - {series: 'tdset_boundary_lateness_seconds_bucket{job="a/tdset-controller", le="60.0"}', values: _x10 0x50}
    promql_expr_test:
      - {eval_time: 11m, expr: *firing, exp_samples: *late}
      - {eval_time: 30m, expr: *firing}

  - name: so does a container that restarts, whose counter goes from 1 to 1
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="a/tdset-controller"}', values: -9000x19 1190x40}
      - {series: 'tdset_boundary_lateness_seconds_count{job="a/tdset-controller"}', values: 1x60}
      - {series: 'tdset_boundary_lateness_seconds_bucket{job="a/tdset-controller", le="60.0"}', values: 0x60}
    promql_expr_test:
      - {eval_time: 15m, expr: *firing}
      - {eval_time: 21m, expr: *firing, exp_samples: *late}

  - name: no controller has ever been scraped
    interval: 1m
    promql_expr_test:
      - {eval_time: 3m, expr: *firing, exp_samples: &down [{labels: '{alertname="TDSetControllerDown"}', value: 1}]}

  - name: all replicas stand by
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller", instance="1"}', values: 0x10}
      - {series: 'tdset_leader{job="a/tdset-controller", instance="2"}', values: 0x10}
    promql_expr_test:
      - {eval_time: 3m, expr: *firing, exp_samples: *down}

  - name: one shard goes, and another works on
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x5 stale}
      - {series: 'tdset_leader{job="b/tdset-controller"}', values: 1x120}
    alert_rule_test:
      - alertname: TDSetControllerDown
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, job: a/tdset-controller}
            exp_annotations: {summary: "No replica of tdset-controller in the job a/tdset-controller is working, so its workloads are not scaled."}
    promql_expr_test:
      - {eval_time: 7m, expr: *firing}
      - {eval_time: 9m, expr: *firing, exp_samples: *down}

  - name: the watches fail for a quarter of an hour
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x30}
      - {series: 'tdset_watch_errors_total{job="a/tdset-controller", instance="1"}', values: 0+1x15 15x15}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="TDSetControllerBlind"}', value: 1}]}
      - {eval_time: 20m, expr: *firing}

  - name: a listed namespace is gone for ten minutes
    interval: 1m
    input_series:
      - {series: 'tdset_leader{job="a/tdset-controller"}', values: 1x20}
      - {series: 'tdset_namespace_forbidden{job="a/tdset-controller", namespace="team-b"}', values: 1x10 stale}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - {eval_time: 6m, expr: *firing, exp_samples: [{labels: '{alertname="TDSetNamespaceNotServed"}', value: 1}]}
      - {eval_time: 13m, expr: *firing}
