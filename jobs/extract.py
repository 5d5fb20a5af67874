"""A Ray job: extract records.

ray job submit -- python jobs/extract.py /shared/model /shared/scans --out /shared/records
"""

import sys

from eigen_ray.cli import main

if __name__ == "__main__":
    main(["extract", "--ray", *sys.argv[1:]])
