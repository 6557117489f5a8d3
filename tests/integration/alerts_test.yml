# For `promtool test rules`: each shipped rule fires when it should, and not before.
rule_files:
  - ../../packaging/alerts.yml
tests:
  # Indices with one cause raise one alert, and an acked one is left out.
  - interval: 1m
    input_series:
      - {series: 'flintop_index_info{index="a", datasource="glue", kind="mv", mode="auto", state="failed", condition="failed", cause="disk"}', values: 1x5}
      - {series: 'flintop_index_info{index="b", datasource="glue", kind="skipping", mode="auto", state="failed", condition="failed", cause="disk"}', values: 1x5}
      - {series: 'flintop_index_info{index="c", datasource="glue", kind="mv", mode="auto", state="failed", condition="failed", cause="disk"}', values: 1x5}
      - {series: 'flintop_index_severity{index="a", datasource="glue"}', values: 2x5}
      - {series: 'flintop_index_severity{index="b", datasource="glue"}', values: 2x5}
      - {series: 'flintop_index_severity{index="c", datasource="glue"}', values: 2x5}
      - {series: 'flintop_index_acked{index="a", datasource="glue"}', values: 0x5}
      - {series: 'flintop_index_acked{index="c", datasource="glue"}', values: 1x5}
    alert_rule_test:
      - eval_time: 3m
        alertname: FlintIndicesCritical
        exp_alerts:
          - exp_labels: {severity: critical, datasource: glue, condition: failed, cause: disk}
            exp_annotations:
              summary: 2 Flint indices of glue are failed
              description: "Queries may miss recent data. Run: flintop list --filter condition:failed"

  - interval: 1m
    input_series:
      - {series: 'flintop_banner{kind="log_blocked", cluster="prod"}', values: 0 1}
      - {series: 'flintop_banner{kind="clock", cluster="prod"}', values: 1 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: FlintLogUnwritable}
      - eval_time: 1m
        alertname: FlintLogUnwritable
        exp_alerts:
          - exp_labels: {severity: critical, kind: log_blocked, cluster: prod}
            exp_annotations:
              summary: No Flint job can beat or record a failure
              description: "Lift the block on the log before you recover any index. Run: flintop check"

  - interval: 1m
    input_series:
      - {series: 'flintop_index_severity{index="a", cluster="prod"}', values: 1x60}
      - {series: 'flintop_index_severity{index="acked", cluster="prod"}', values: 1x60}
      - {series: 'flintop_index_severity{index="critical", cluster="prod"}', values: 2x60}
      - {series: 'flintop_index_acked{index="a", cluster="prod"}', values: 0x60}
      - {series: 'flintop_index_acked{index="acked", cluster="prod"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 59m, alertname: FlintIndexWarning}
      - eval_time: 60m
        alertname: FlintIndexWarning
        exp_alerts:
          - exp_labels: {severity: warning, index: a, cluster: prod}
            exp_annotations: {summary: a needs attention, description: "Run: flintop describe a"}

  - interval: 1m
    input_series:
      - {series: 'flintop_indices{condition="unknown", cluster="prod"}', values: 3x15}
      - {series: 'flintop_indices{condition="unknown", cluster="test"}', values: 0x15}
      - {series: 'flintop_indices{condition="ok", cluster="prod"}', values: 9x15}
    alert_rule_test:
      - {eval_time: 14m, alertname: FlintIndicesUnknown}
      - eval_time: 15m
        alertname: FlintIndicesUnknown
        exp_alerts:
          - exp_labels: {severity: warning, condition: unknown, cluster: prod}
            exp_annotations:
              summary: The state of 3 Flint indices cannot be read
              description: "Run: flintop doctor"

  # A cluster is away, a file of metrics is no longer written, a state log is unreadable, and all is well.
  - interval: 1m
    input_series:
      - {series: 'flintop_up{cluster="away"}', values: 0x16}
      - {series: 'flintop_up{cluster="old"}', values: 1x16}
      - {series: 'flintop_up{cluster="well"}', values: 1x16}
      - {series: 'flintop_read_timestamp_seconds{cluster="old"}', values: 0x16}
      - {series: 'flintop_read_timestamp_seconds{cluster="well"}', values: 0+60x16}
      - {series: 'flintop_banner{kind="unreadable", cluster="partly"}', values: 1x16}
      - {series: 'flintop_banner{kind="unreadable", cluster="well"}', values: 0x16}
    alert_rule_test:
      - {eval_time: 4m, alertname: FlintopCannotRead}
      - eval_time: 16m
        alertname: FlintopCannotRead
        exp_alerts:
          - exp_labels: {severity: warning, cluster: away}
            exp_annotations: &cannot_read
              summary: Nothing current is known of the Flint indices
              description: "flintop cannot read the cluster, or is no longer run. Run: flintop doctor"
          - {exp_labels: {severity: warning, cluster: old}, exp_annotations: *cannot_read}
          - {exp_labels: {severity: warning, cluster: partly, kind: unreadable}, exp_annotations: *cannot_read}

  # `serve` is gone.
  - interval: 1m
    input_series:
      - {series: 'flintop_up{cluster="prod"}', values: 1 1 stale}
    alert_rule_test:
      - {eval_time: 6m, alertname: FlintopCannotRead}
      - eval_time: 7m
        alertname: FlintopCannotRead
        exp_alerts:
          - {exp_labels: {severity: warning}, exp_annotations: *cannot_read}

  - interval: 1m
    input_series:
      - {series: 'flintop_notices_waiting{receiver="pager", cluster="prod"}', values: 2x10}
      - {series: 'flintop_notices_waiting{receiver="chat", cluster="prod"}', values: 1x4 0 1x4}
    alert_rule_test:
      - {eval_time: 9m, alertname: FlintopCannotNotify}
      - eval_time: 10m
        alertname: FlintopCannotNotify
        exp_alerts:
          - exp_labels: {severity: warning, receiver: pager, cluster: prod}
            exp_annotations:
              summary: pager is not taking flintop's notices
              description: "People may not hear of failures. Run: flintop doctor --notify"
