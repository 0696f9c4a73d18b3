apiVersion: apps/v1
kind: Deployment
metadata:
  name: triton
spec:
  replicas: 2
  # A surge would wait for a spare GPU that the cluster may not have.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: triton}
  template:
    metadata:
      labels: {app.kubernetes.io/name: triton}
    spec:
      # Triton finishes the requests it holds for up to 30 s.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: triton}
      containers:
        - name: triton
          image: feedwarden-triton
          env:
            - {name: FEEDWARDEN_MODELS_DEVICE, value: cuda}
            # A process sees the node's cores, not its limit.
            - name: FEEDWARDEN_MODELS_THREADS
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          startupProbe:
            httpGet: {path: /v2/health/ready, port: http}
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /v2/health/live, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: http}
            timeoutSeconds: 5
          # Asking for a GPU is what places the pod on a GPU node.
          resources:
            requests: {cpu: "3", memory: 8Gi}
            limits: {cpu: "4", memory: 12Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 2Gi}}
---
# Headless: DNS gives each worker every ready pod, and the worker spreads its calls over them.
# A cluster IP would balance connections, and a worker has only one.
apiVersion: v1
kind: Service
metadata:
  name: triton
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: triton}
  ports:
    - {name: grpc, port: 8001, appProtocol: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: triton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: triton}
