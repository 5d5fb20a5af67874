# For KubeRay 1.6 or later. It needs the image from Dockerfile, and a ReadWriteMany claim
# `eigen-ray` with the documents and labels.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: eigen-ray-train
spec:
  entrypoint: >-
    eigen-ray train invoice /shared/scans --labels /shared/labels.csv
    --out /shared/models/invoice --ray
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: ray
              image: eigen-ray:0.1.0
              env:
                - {name: RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S, value: "1200"}
              resources:
                limits: {cpu: "2", memory: 8Gi}
              volumeMounts: [{name: shared, mountPath: /shared}]
          volumes: [{name: shared, persistentVolumeClaim: {claimName: eigen-ray}}]
    workerGroupSpecs:
      - groupName: cpu
        minReplicas: 0
        maxReplicas: 20
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray
                image: eigen-ray:0.1.0
                env:
                  - {name: RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S, value: "1200"}
                resources:
                  limits: {cpu: "8", memory: 16Gi}
                volumeMounts: [{name: shared, mountPath: /shared}]
            volumes: [{name: shared, persistentVolumeClaim: {claimName: eigen-ray}}]
      - groupName: gpu
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {num-cpus: "0"}
        template:
          spec:
            containers:
              - name: ray
                image: eigen-ray:0.1.0
                env:
                  - {name: RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S, value: "1200"}
                resources:
                  limits: {cpu: "4", memory: 16Gi, nvidia.com/gpu: "1"}
                volumeMounts: [{name: shared, mountPath: /shared}]
            volumes: [{name: shared, persistentVolumeClaim: {claimName: eigen-ray}}]
