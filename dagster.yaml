# Used by `dagster dev` in a checkout, and copied into every study's Dagster home.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 3
retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 1
python_logs:
  python_log_level: INFO
  managed_python_loggers:
    - qforecast
# Steps report through the event log. Capturing their output would swallow the progress bars.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
