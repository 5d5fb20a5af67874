"""Time a document and peak memory of `extract` as the number of documents grows.

Inputs are copies of the files in PDFS, with every fortieth taken from SCANS. Each copy has a few
bytes of its own at the end, so that none is spared by the cache of read text.
"""

import argparse
import json
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pyarrow.dataset

from benchmarks.measuring import run_command

_SCAN_EVERY = 40


def measure(model: str, pdfs: Path, scans: Path, count: int) -> dict:
    digital, scanned = (cycle(sorted(folder.iterdir())) for folder in (pdfs, scans))
    with tempfile.TemporaryDirectory() as scratch:
        pile, out = Path(scratch, "pile"), Path(scratch, "records")
        pile.mkdir()
        for number in range(count):
            original = next(digital if number % _SCAN_EVERY else scanned)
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
    parser.add_argument("pdfs", type=Path, help="a folder of digital PDFs")
    parser.add_argument("scans", type=Path, help="a folder of JPEGs")
    parser.add_argument("--counts", nargs="+", type=int, default=[2000, 20000])
    args = parser.parse_args()
    for count in args.counts:
        print(json.dumps(measure(args.model, args.pdfs, args.scans, count)), flush=True)


if __name__ == "__main__":
    main()
