# A training job of four pods that is always traced, and one exporter on each node.
# Both images need rtl. The pods are named train-0 to train-3, which makes job_id "train".
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      subdomain: train
      restartPolicy: Never
      containers:
        - name: train
          image: example.com/train-with-rtl
          command: [rtl, trace, --, torchrun, --nnodes=4, --nproc-per-node=8,
                    "--node-rank=$(JOB_COMPLETION_INDEX)", --master-addr=train-0.train, train.py]
          env:
            - {name: RTL_METRICS_ONLY, value: "1"}
            - {name: RTL_SHARED_DIR, value: /shared/rtl/train}
            - {name: RTL_OUTPUT, value: /shared/rtl/train/dumps/trace.db}
            - {name: RTL_DUMP_ON, value: "step:3x,idle:60s"}
            - {name: RTL_HANG_TIMEOUT, value: "300"}
            - {name: RTL_ON_HANG, value: kill}
            - {name: RTL_LABELS, value: team=research}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          resources:
            limits: {amd.com/gpu: 8}
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
            - {name: shared, mountPath: /shared}
      volumes:
        - {name: shm, emptyDir: {medium: Memory}}
        - {name: shared, persistentVolumeClaim: {claimName: shared}}
---
apiVersion: v1
kind: Service
metadata:
  name: train
spec:
  clusterIP: None
  selector: {job-name: train}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rtl-metrics
spec:
  selector:
    matchLabels: {app: rtl-metrics}
  template:
    metadata:
      labels: {app: rtl-metrics}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      # It finds jobs among the node's processes, and reads their totals through /proc.
      hostPID: true
      containers:
        - name: rtl-metrics
          image: example.com/rtl
          command: [rtl, metrics, --listen, "0.0.0.0:9464"]
          ports:
            - {name: metrics, containerPort: 9464}
          securityContext:
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: [SYS_PTRACE, DAC_READ_SEARCH]}
