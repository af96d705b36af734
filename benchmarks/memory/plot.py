"""Draws prompt tokens against rounds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmarks.memory.contenders import BUDGET, STAFFDESK

_COLOURS = ["#999999", "#d55e00", "#e69f00", "#009e73", "#0055b3"]


def draw(tokens: Mapping[str, Sequence[int]], path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for (name, sizes), colour in zip(tokens.items(), _COLOURS, strict=True):
        ends = np.unique(np.geomspace(1, len(sizes), 120).round().astype(int))
        means = [np.mean(sizes[min(end - 1, int(end * 0.9)) : end]) for end in ends]
        axes.plot(
            ends, means, label=name, color=colour, linewidth=2.5 if name == STAFFDESK else 1.3
        )
    axes.axhline(BUDGET, color="black", linestyle=":", linewidth=1, label="budget")
    axes.set(xscale="log", xlim=(1, len(tokens[STAFFDESK])), ylim=(0, 7000), xlabel="Round")
    axes.set_ylabel("Prompt tokens spent on the past")
    axes.set_title("Each point is the mean of the latest tenth of the rounds", fontsize=10)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", ncols=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
