"""Draw a yardstick run: python benchmarks/chart.py RESULTS.json PICTURE.png"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

NAMES = {
    "staffdesk": "staffdesk",
    "create_agent": "LangChain create_agent",
    "openai_agents": "OpenAI Agents SDK",
    "pydantic_agent": "pydantic-ai",
    "agno_agent": "Agno",
}
PANELS = {
    "cpu_ms_all": "Server CPU a turn, ms",
    "crowd_turns_per_s": "Turns a second (more is better)",
    "added_ttft_ms_p99": "Slowest added to first token, ms",
    "disk_kb": "Disk after 200 turns, KB",
    "billed_tokens_per_turn": "Billed prompt tokens a turn",
    "rss_mb": "Process memory, MB",
}

results = json.loads(Path(sys.argv[1]).read_text())["results"]
shown = [name for name in reversed(NAMES) if name in results]
colours = ["#0f766e" if name == "staffdesk" else "#a8b0b8" for name in shown]
figure = Figure(figsize=(11, 4.4), layout="constrained")
for axes, (key, title) in zip(figure.subplots(2, 3, sharey=True).flat, PANELS.items(), strict=True):
    bars = axes.barh([NAMES[n] for n in shown], [results[n][key] for n in shown], color=colours)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_title(title, loc="left", fontsize=11)
    axes.margins(x=0.2)
    axes.set_xticks([])
    axes.tick_params(left=False)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
figure.savefig(sys.argv[2], dpi=110)
