groups:
  - name: kitprobe
    rules:
      - alert: KitprobeDown
        expr: up{job="kitprobe"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The kitprobe daemon on {{ $labels.instance }} does not answer.
      - alert: KitprobeProofFailed
        expr: kitprobe_verdict{verdict="failed"} == 1
        labels: {severity: critical}
        annotations:
          summary: The toolchain on {{ $labels.instance }} failed its proof. `kitprobe status` there has the cause.
      - alert: KitprobeGpuFault
        expr: kitprobe_gpu_fault == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.UUID }} on {{ $labels.instance }} has the fault {{ $labels.code }}."
      - alert: KitprobeNotReady
        expr: kitprobe_ready == 0
        for: 10m # longer than a proof after a package update takes
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has had no proven kit for 10 minutes."
      # Remove this rule if the daemon runs with --interval 0.
      - alert: KitprobeProofIsOld
        expr: kitprobe_proof_age_seconds > 2 * 86400
        labels: {severity: info}
        annotations:
          summary: Jobs have kept {{ $labels.instance }} from proving its kit for two days.
