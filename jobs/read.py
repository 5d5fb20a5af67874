"""A Ray job: read documents once, for other jobs to use.

ray job submit -- python jobs/read.py /shared/scans --out /shared/words
"""

import sys

from eigen_ray.cli import main

if __name__ == "__main__":
    main(["read", "--ray", *sys.argv[1:]])
