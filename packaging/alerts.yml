# Example Prometheus rules for the output of `flintop metrics` and `flintop serve`.
groups:
  - name: flintop
    rules:
      # One alert for each cause, so that eighty indices on one full disk page once.
      - alert: FlintIndicesCritical
        expr: |
          count without (index, kind, mode, state) (
            flintop_index_info
            and ignoring (kind, mode, state, condition, cause)
            (flintop_index_severity == 2 unless flintop_index_acked == 1)
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} Flint indices of {{ $labels.datasource }} are {{ $labels.condition }}"
          description: "Queries may miss recent data. Run: flintop list --filter condition:{{ $labels.condition }}"

      - alert: FlintLogUnwritable
        expr: flintop_banner{kind="log_blocked"} == 1
        labels:
          severity: critical
        annotations:
          summary: "No Flint job can beat or record a failure"
          description: "Lift the block on the log before you recover any index. Run: flintop check"

      - alert: FlintIndexWarning
        expr: flintop_index_severity == 1 unless flintop_index_acked == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.index }} needs attention"
          description: "Run: flintop describe {{ $labels.index }}"

      - alert: FlintIndicesUnknown
        expr: flintop_indices{condition="unknown"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The state of {{ $value }} Flint indices cannot be read"
          description: "Run: flintop doctor"

      - alert: FlintopCannotRead
        expr: |
          flintop_up == 0 or absent(flintop_up) or time() - flintop_read_timestamp_seconds > 600
            or flintop_banner{kind="unreadable"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Nothing current is known of the Flint indices"
          description: "flintop cannot read the cluster, or is no longer run. Run: flintop doctor"

      # This metric comes from `flintop serve` alone.
      - alert: FlintopCannotNotify
        expr: flintop_notices_waiting > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.receiver }} is not taking flintop's notices"
          description: "People may not hear of failures. Run: flintop doctor --notify"
