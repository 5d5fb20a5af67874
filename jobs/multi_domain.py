"""A Ray job: train one shared stage, then fine-tune several types side by side.

ray job submit -- python jobs/multi_domain.py a.yaml b.yaml --source c.yaml --out models
"""

import sys

from eigen_ray.cli import main

if __name__ == "__main__":
    main(["train-many", *sys.argv[1:]])
