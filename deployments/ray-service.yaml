# For KubeRay 1.6 or later. It needs the image from Dockerfile, a ReadWriteMany claim `eigen-ray`
# with the models, and: kubectl create secret generic eigen-ray --from-literal=api-key=KEY
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: eigen-ray
spec:
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    logging_config: {log_level: WARNING, enable_access_log: false}
    applications:
      - name: eigen-ray
        route_prefix: /
        import_path: eigen_ray.serving.application:build
        args:
          models: [/shared/models/invoice]
          host: 0.0.0.0
          max_replicas: 8
          max_readers: 128
  rayClusterConfig:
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
                - name: EIGEN_RAY_API_KEY
                  valueFrom: {secretKeyRef: {name: eigen-ray, key: api-key}}
              resources:
                limits: {cpu: "2", memory: 8Gi}
              volumeMounts: [{name: shared, mountPath: /shared}]
          volumes: [{name: shared, persistentVolumeClaim: {claimName: eigen-ray}}]
    workerGroupSpecs:
      - groupName: cpu
        minReplicas: 1
        maxReplicas: 20
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray
                image: eigen-ray:0.1.0
                env:
                  - name: EIGEN_RAY_API_KEY
                    valueFrom: {secretKeyRef: {name: eigen-ray, key: api-key}}
                resources:
                  limits: {cpu: "8", memory: 16Gi}
                volumeMounts: [{name: shared, mountPath: /shared}]
            volumes: [{name: shared, persistentVolumeClaim: {claimName: eigen-ray}}]
