"""Time a document and peak memory of `extract` as the number of documents grows.

Inputs are copies of the files in FOLDER. Each copy has a few bytes of its own at the end, so that
none is spared by the cache of read text.
"""

import argparse
import json
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pyarrow.dataset

from benchmarks.measuring import run_command


def measure(model: str, originals: list[Path], count: int) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        pile, out = Path(scratch, "pile"), Path(scratch, "records")
        pile.mkdir()
        for number, original in zip(range(count), cycle(originals)):
            copy = pile / f"{number:06}{original.suffix}"
            copy.write_bytes(original.read_bytes() + f"\n%{number}\n".encode())
        started = time.monotonic()
        _, memory = run_command("extract", model, pile, "--out", out)
        seconds = time.monotonic() - started
        ids = pyarrow.dataset.dataset(out).to_table(["id"])["id"]
    if not len(ids) == len(ids.unique()) == count:
        raise SystemExit(f"{count} documents gave {len(ids)} records.")
    return {
        "documents": count,
        "seconds": round(seconds, 1),
        "ms_a_document": round(1000 * seconds / count, 1),
        "peak_gib": round(memory / 2**30, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model, a type or a starter")
    parser.add_argument("folder", type=Path, help="PDFs or JPEGs to copy")
    parser.add_argument("--counts", nargs="+", type=int, default=[2000, 20000])
    args = parser.parse_args()
    for count in args.counts:
        print(json.dumps(measure(args.model, sorted(args.folder.iterdir()), count)), flush=True)


if __name__ == "__main__":
    main()
