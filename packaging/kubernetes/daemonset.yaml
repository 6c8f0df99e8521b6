# Runs a bundle on the free GPUs of each node, and labels the node through Node Feature Discovery.
# It needs the Secret "kitprobe", with the key "token"; docs/daemon.md has the command.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kitprobe
data:
  kitprobe.json: |
    {"cuda": ">=12"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kitprobe
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: kitprobe}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%} # a node whose proof fails must not hold up the others
  template:
    metadata:
      labels: {app.kubernetes.io/name: kitprobe}
    spec:
      automountServiceAccountToken: false
      runtimeClassName: nvidia
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      initContainers:
        # Anyone can write an emptyDir, and as root the daemon runs nothing from such a directory.
        - name: scratch
          image: &image your-kitprobe-image # built from the Dockerfile beside this file
          command: [mkdir, -p, -m, "700", /volume/own]
          securityContext: &confined
            runAsUser: 0 # the directory of Node Feature Discovery is root's
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: scratch, mountPath: /volume}
      containers:
        - name: kitprobe
          image: *image
          command: [kitprobe, serve, /etc/kitprobe]
          args:
            - --bundle=/opt/kitprobe-bundle
            - --state=/var/lib/kitprobe
            - --listen=0.0.0.0:9477
            - --socket=/scratch/kitprobe.sock
            - --token-file=/var/run/secrets/kitprobe/token
            - --labels=/features.d/kitprobe
            - --jobs=2
          env:
            # It sees the GPUs without asking for nvidia.com/gpu, which would take one away from jobs.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
            - {name: KITPROBE_CACHE_DIR, value: /scratch/cache}
            - {name: KITPROBE_SOCKET, value: /scratch/kitprobe.sock} # for `kubectl exec POD -- kitprobe status`
            - {name: KITPROBE_HOST_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: TMPDIR, value: /scratch}
          ports:
            - {name: http, containerPort: 9477}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            failureThreshold: 1
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 2Gi} # the checks' share, during a proof
          securityContext: *confined
          volumeMounts:
            - {name: requirements, mountPath: /etc/kitprobe/kitprobe.json, subPath: kitprobe.json, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/kitprobe, readOnly: true}
            - {name: features, mountPath: /features.d}
            - {name: state, mountPath: /var/lib/kitprobe}
            - {name: scratch, mountPath: /scratch, subPath: own}
      volumes:
        - {name: requirements, configMap: {name: kitprobe}}
        - {name: token, secret: {secretName: kitprobe, defaultMode: 0400}}
        - {name: features, hostPath: {path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate}}
        # On the host, so that a new pod knows the faults and the proof of the last one.
        - {name: state, hostPath: {path: /var/lib/kitprobe-daemonset, type: DirectoryOrCreate}}
        - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
