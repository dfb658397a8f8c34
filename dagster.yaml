# For `dagster dev` in this checkout: the same instance that `odor run` uses under the default ODOR_HOME.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
# Capturing output would take the terminal away from progress bars. Results and errors are in the event log.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
storage:
  sqlite:
    base_dir: data/dagster
run_launcher:
  module: odor_pipeline.defs.processes
  class: RunLauncher
# Dagster would keep the ticks that fail or launch a run for ever.
retention:
  sensor:
    purge_after_days: 7
  schedule:
    purge_after_days: 90
