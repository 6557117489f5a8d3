# For `promtool test rules`: indices with one cause raise one alert, and an acked one is left out.
rule_files:
  - ../../packaging/alerts.yml
tests:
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
