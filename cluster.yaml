# A Ray cluster on AWS. From the checkout: ray up cluster.yaml
# Fill in the three values marked CHANGE. docs/clusters.md explains the rest.
cluster_name: eigen-ray
auth_mode: token
max_workers: 24
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  use_internal_ips: true # No public addresses: connect from inside the network.
  cache_stopped_nodes: false # A stopped node's disk could still hold spilled documents.

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # It runs the commands, and none of their work.
    node_config: &node
      InstanceType: m7i.xlarge
      ImageId: ami-00000000000000000 # CHANGE: Ubuntu 24.04, with NVIDIA's driver for GPU nodes.
      SubnetIds: [subnet-00000000000000000] # CHANGE: a private subnet.
      BlockDeviceMappings:
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 100, Encrypted: true}}
  cpu: # OCR, rules and extraction.
    min_workers: 0
    max_workers: 20
    resources: {CPU: 16}
    node_config:
      <<: *node
      InstanceType: c7a.4xlarge
  gpu: # Training, and the tagger. With no CPUs to offer, OCR never keeps one of these running.
    min_workers: 0
    max_workers: 4
    resources: {CPU: 0, GPU: 1}
    node_config:
      <<: *node
      InstanceType: g6.xlarge

file_mounts:
  ~/eigen-ray/eigen_ray: ./eigen_ray
  ~/eigen-ray/pyproject.toml: ./pyproject.toml
  ~/eigen-ray/constraints.txt: ./constraints.txt
  ~/eigen-ray/README.md: ./README.md
  ~/eigen-ray/LICENSE: ./LICENSE

# Every list of commands is given, since the provider's own would install a nightly Ray and open
# the dashboard to the network.
initialization_commands: []
setup_commands:
  - sudo apt-get update -qq && sudo apt-get install -qq -y python3-venv nfs-common
  # CHANGE: the file system that holds documents, models and outputs.
  - >-
    sudo mkdir -p /shared && (mountpoint -q /shared ||
    sudo mount -t nfs4 fs-00000000.efs.us-east-1.amazonaws.com:/ /shared)
  - test -d ~/venv || python3 -m venv ~/venv
  - ~/venv/bin/pip install -q -c ~/eigen-ray/constraints.txt ~/eigen-ray boto3
  - >-
    grep -q EIGEN_RAY ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH RAY_USAGE_STATS_ENABLED=0
    RAY_USAGE_STATS_REPORT_URL=disabled ORT_DISABLE_TELEMETRY=1
    RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S=1200 # EIGEN_RAY' >> ~/.bashrc
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1
    --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
