# For `promtool test rules`. Each alert has a series that sets it off, beside one that must not.
rule_files: [../../examples/deploy/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'rtl_oldest_kernel_age_seconds{job_id="7",host="a",gpu="0"}', values: 0+60x10}
      - {series: 'rtl_oldest_kernel_age_seconds{job_id="7",host="a",gpu="1"}', values: 2x10}
      - {series: 'rtl_hangs_total{job_id="7",host="a"}', values: 0x4 1x30}
      - {series: 'rtl_faults_total{job_id="7",host="a"}', values: _ _ _ _ _ 1 1}
      - {series: 'rtl_faults_total{job_id="7",host="b"}', values: 0x30}
      - {series: 'rtl_dumps_total{job_id="7",host="a"}', values: 0x4 1x30}
      - {series: 'rtl_lost_events_total{job_id="7",host="a",cause="spool"}', values: 0+5x10}
      - {series: 'rtl_lost_events_total{job_id="7",host="a",cause="paused"}', values: 0+5x10}
      - {series: 'rtl_collector_lag_seconds{job_id="7",host="a"}', values: 0+60x10}
      - {series: 'rtl_collector_lag_seconds{job_id="7",host="b"}', values: 0.04x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: GpuKernelStuck}
      - eval_time: 6m
        alertname: GpuKernelStuck
        exp_alerts:
          - exp_labels: {severity: critical, job_id: "7", host: a, gpu: "0"}
            exp_annotations: {summary: Job 7 has finished no kernel in a queue of GPU 0 on a for 5 minutes}
      - eval_time: 6m
        alertname: GpuHang
        exp_alerts:
          - exp_labels: {severity: critical, job_id: "7", host: a}
            exp_annotations: {summary: Job 7 hung on a; its dump names the rank that the others wait for}
      - {eval_time: 20m, alertname: GpuHang}
      - eval_time: 6m
        alertname: GpuFault
        exp_alerts:
          - exp_labels: {severity: critical, job_id: "7", host: a}
            exp_annotations: {summary: Job 7 had a GPU fault on a; its dump names the kernel}
      - eval_time: 6m
        alertname: TraceDumped
        exp_alerts:
          - exp_labels: {severity: info, job_id: "7", host: a}
            exp_annotations: {summary: Job 7 has left a dump on a}
      - {eval_time: 20m, alertname: TraceDumped}
      - eval_time: 6m
        alertname: TracerLosesEvents
        exp_alerts:
          - exp_labels: {severity: warning, job_id: "7", host: a, cause: spool}
            exp_annotations: {summary: "The metrics of job 7 on a lack events, for want of room (spool)"}
      - eval_time: 6m
        alertname: CollectorStalled
        exp_alerts:
          - exp_labels: {severity: warning, job_id: "7", host: a}
            exp_annotations: {summary: The metrics of job 7 on a are over a minute old}

  # Idle; busy; in one long kernel; and paused.
  - interval: 1m
    input_series:
      - {series: 'rtl_gpu_busy_seconds_total{job_id="7",host="a",run="x",gpu="0"}', values: 0+1x30}
      - {series: 'rtl_gpu_busy_seconds_total{job_id="7",host="a",run="x",gpu="1"}', values: 0+50x30}
      - {series: 'rtl_gpu_busy_seconds_total{job_id="7",host="a",run="x",gpu="2"}', values: 9x30}
      - {series: 'rtl_gpu_busy_seconds_total{job_id="8",host="a",run="y",gpu="3"}', values: 9x30}
      - {series: 'rtl_kernels_in_flight{job_id="7",host="a",run="x",gpu="0"}', values: 0x30}
      - {series: 'rtl_kernels_in_flight{job_id="7",host="a",run="x",gpu="1"}', values: 0x30}
      - {series: 'rtl_kernels_in_flight{job_id="7",host="a",run="x",gpu="2"}', values: 1x30}
      - {series: 'rtl_kernels_in_flight{job_id="8",host="a",run="y",gpu="3"}', values: 0x30}
      - {series: 'rtl_recording{job_id="7",host="a",run="x"}', values: 1x30}
      - {series: 'rtl_recording{job_id="8",host="a",run="y"}', values: 0x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: GpuIdle
        exp_alerts:
          - exp_labels: {severity: warning, job_id: "7", host: a, run: x, gpu: "0"}
            exp_annotations: {summary: Job 7 leaves GPU 0 on a idle}

  # After an hour, job 7 makes 40 steps a minute in place of 60.
  - interval: 1m
    input_series:
      - {series: 'rtl_step_duration_seconds_sum{job_id="7"}', values: 0+60x90}
      - {series: 'rtl_step_duration_seconds_count{job_id="7"}', values: 0+60x60 3640+40x29}
      - {series: 'rtl_step_duration_seconds_sum{job_id="8"}', values: 0+60x90}
      - {series: 'rtl_step_duration_seconds_count{job_id="8"}', values: 0+60x90}
    alert_rule_test:
      - {eval_time: 60m, alertname: StepsSlower}
      - eval_time: 85m
        alertname: StepsSlower
        exp_alerts:
          - exp_labels: {severity: warning, job_id: "7"}
            exp_annotations: {summary: The steps of job 7 are over 20% slower than they have been}

  # Job 8's ranks differ too, but hardly wait at all.
  - interval: 1m
    input_series:
      - {series: 'rtl_collective_duration_seconds_sum{job_id="7",host="a",rank="0"}', values: 0+30x30}
      - {series: 'rtl_collective_duration_seconds_sum{job_id="7",host="a",rank="1"}', values: 0+28x30}
      - {series: 'rtl_collective_duration_seconds_sum{job_id="7",host="b",rank="2"}', values: 0+3x30}
      - {series: 'rtl_collective_duration_seconds_sum{job_id="8",host="c",rank="0"}', values: 0+5x30}
      - {series: 'rtl_collective_duration_seconds_sum{job_id="8",host="c",rank="1"}', values: 0+1x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: RankHoldsOthersUp
        exp_alerts:
          - exp_labels: {severity: warning, job_id: "7", host: b, rank: "2"}
            exp_annotations: {summary: The other ranks of job 7 wait for rank 2 on b}
