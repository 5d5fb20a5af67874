# On a cluster whose nodes have eigen-ray and see the models: serve deploy deployments/serve.yaml
proxy_location: HeadOnly
http_options:
  host: 127.0.0.1 # Ray's default is every interface. nginx.conf goes in front.
  port: 8000
logging_config: {log_level: WARNING, enable_access_log: false}
applications:
  - name: eigen-ray
    route_prefix: /
    import_path: eigen_ray.serving.application:build
    args:
      models: [invoice, receipt] # Starters here; give your own, such as /shared/models/invoice.
      min_replicas: 1
      max_replicas: 2
      max_readers: 32
