# Alert rules for `rtl metrics`. Name this file under rule_files in prometheus.yml.
groups:
  - name: rtl
    rules:
      - alert: GpuKernelStuck
        expr: rtl_oldest_kernel_age_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.job_id }} has finished no kernel in a queue of GPU {{ $labels.gpu }} on {{ $labels.host }} for 5 minutes"

      # Not increase(), which misses a counter that is already 1 at its first scrape.
      - alert: GpuHang
        expr: rtl_hangs_total > 0 unless rtl_hangs_total == rtl_hangs_total offset 10m
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.job_id }} hung on {{ $labels.host }}; its dump names the rank that the others wait for"

      - alert: GpuFault
        expr: rtl_faults_total > 0 unless rtl_faults_total == rtl_faults_total offset 10m
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.job_id }} had a GPU fault on {{ $labels.host }}; its dump names the kernel"

      - alert: GpuIdle
        expr: |
          rate(rtl_gpu_busy_seconds_total[10m]) < 0.05
            and rtl_kernels_in_flight == 0
            and on (host, run) rtl_recording == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_id }} leaves GPU {{ $labels.gpu }} on {{ $labels.host }} idle"

      - record: job_id:rtl_step_duration_seconds:mean10m
        expr: |
          sum by (job_id) (rate(rtl_step_duration_seconds_sum[10m]))
            / (sum by (job_id) (rate(rtl_step_duration_seconds_count[10m])) > 0)

      - alert: StepsSlower
        expr: |
          job_id:rtl_step_duration_seconds:mean10m
            > 1.2 * quantile_over_time(0.5, job_id:rtl_step_duration_seconds:mean10m[3h] offset 15m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The steps of job {{ $labels.job_id }} are over 20% slower than they have been"

      # The rank that comes last to the collectives is the one that does not wait in them.
      - alert: RankHoldsOthersUp
        expr: |
          2 * rate(rtl_collective_duration_seconds_sum[10m])
            < on (job_id) group_left ()
          (avg by (job_id) (rate(rtl_collective_duration_seconds_sum[10m])) > 0.2)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The other ranks of job {{ $labels.job_id }} wait for rank {{ $labels.rank }} on {{ $labels.host }}"

      - alert: TraceDumped
        expr: rtl_dumps_total > 0 unless rtl_dumps_total == rtl_dumps_total offset 10m
        labels: {severity: info}
        annotations:
          summary: "Job {{ $labels.job_id }} has left a dump on {{ $labels.host }}"

      - alert: TracerLosesEvents
        expr: increase(rtl_lost_events_total{cause=~"spool|pool|disk"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The metrics of job {{ $labels.job_id }} on {{ $labels.host }} lack events, for want of room ({{ $labels.cause }})"

      - alert: CollectorStalled
        expr: rtl_collector_lag_seconds > 60
        labels: {severity: warning}
        annotations:
          summary: "The metrics of job {{ $labels.job_id }} on {{ $labels.host }} are over a minute old"
