"""Time each feature beside its peer, on idle cores. Finished contests are not repeated.

DATA holds sroie, with its scans, and ad-buys.
"""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

from eigen_ray.privacy import silence_telemetry

silence_telemetry()  # Before the peers' libraries load.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

from benchmarks.speed import interfaces, pipelines, voting  # noqa: E402
from benchmarks.speed.bench import Bench, Timing  # noqa: E402

CONTESTS = {
    contest.__name__: contest
    for contest in (
        *(pipelines.images, pipelines.pdfs, pipelines.tagging, pipelines.training),
        *(voting.rules, voting.aggregating),
        *(interfaces.commands, interfaces.batch, interfaces.http),
    )
}


def show(timings: list[Timing]) -> None:
    first: dict[str, Timing] = {}
    for timing in timings:
        peer, each = first.setdefault(timing.work, timing), timing.seconds / timing.count
        cells = [
            timing.work,
            timing.by,
            timing.count,
            f"{timing.seconds:.1f} s",
            f"{1000 * each:.1f} ms",
        ]
        cells += [f"{peer.seconds / peer.count / each:.2f}×", timing.f1 and f"{timing.f1:.3f}"]
        cells += [timing.memory and f"{timing.memory / 2**30:.1f} GiB", timing.remark]
        print("|", " | ".join(str(cell or "") for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--contests", nargs="+", choices=CONTESTS, default=list(CONTESTS))
    parser.add_argument("--count", type=int, default=30, help="files for each peer")
    parser.add_argument("--pile", type=int, default=2000, help="images in the Ray batch")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    args = parser.parse_args()
    bench = Bench(args.data, args.out, args.count, args.pile)
    (args.out / "speed").mkdir(parents=True, exist_ok=True)
    print("| Work | By | Count | In all | Each | Speed | F1 | Peak memory | |")
    for name in args.contests:
        kept = args.out / "speed" / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(list(map(asdict, CONTESTS[name](bench)))))
        show([Timing(**timing) for timing in json.loads(kept.read_text())])


if __name__ == "__main__":
    main()
