"""A Ray job: train a model.

ray job submit -- python jobs/train.py invoice /shared/words --labels L.csv --out /shared/model
"""

import sys

from eigen_ray.cli import main

if __name__ == "__main__":
    main(["train", "--ray", *sys.argv[1:]])
