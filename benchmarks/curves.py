"""Tables and plots of the transfer benchmark's results."""

from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from scipy import stats


def _grouped(results: list[dict]) -> dict[tuple, dict[int, dict]]:
    groups = defaultdict(dict)
    for run in sorted(results, key=lambda run: (run["target"], run["labelled"], run["regime"])):
        groups[run["sources"], run["target"], run["labelled"], run["regime"]][run["seed"]] = run
    return groups


def paired_gain(better: dict[int, dict], worse: dict[int, dict]) -> str:
    """The mean difference in F1 between runs on the same draws, with a 95% t interval."""
    gains = [better[seed]["f1"] - worse[seed]["f1"] for seed in better.keys() & worse.keys()]
    if len(gains) < 2:
        return "too few seeds"
    margin = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return f"{mean(gains):+.3f} ({mean(gains) - margin:+.3f} to {mean(gains) + margin:+.3f})"


def print_curves(results: list[dict]) -> None:
    groups = _grouped(results)
    for (sources, target, labelled, regime), runs in groups.items():
        f1 = [run["f1"] for run in runs.values()]
        peak = median(run["macro_max_f1"] for run in runs.values())
        print(
            f"{sources} to {target}, {labelled} labels, {regime}, {len(f1)} seeds:",
            f"F1 {median(f1):.3f} ({min(f1):.3f} to {max(f1):.3f}), macro max F1 {peak:.3f}",
        )
        for key, others in groups.items() if regime == "multi-domain" else ():
            if key[1:3] == (target, labelled) and others is not runs and key[0] in sources:
                print(f"    over {key[3]} ({key[0]}): {paired_gain(runs, others)}")


def plot_curves(results: list[dict], pairs: list[tuple[str, str]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((3.6 * len(pairs), 3.3), layout="constrained")
    groups = _grouped(results)
    for axes, pair in zip(figure.subplots(1, len(pairs)), pairs, strict=True):
        for regime in ("scratch", "fine-tune", "multi-domain"):
            curve = {
                key[2]: [run["f1"] for run in runs.values()]
                for key, runs in groups.items()
                if key[:2] == pair and key[3] == regime
            }
            axes.plot(list(curve), list(map(median, curve.values())), "o-", label=regime)
            spread = (list(map(end, curve.values())) for end in (min, max))
            axes.fill_between(list(curve), *spread, alpha=0.15)
        axes.set(title=" to ".join(pair), xlabel="target labels", xscale="log")
        axes.set_xticks(list(curve), list(map(str, curve)))
        axes.minorticks_off()
    figure.axes[0].set_ylabel("field F1: median and range")
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=100)
