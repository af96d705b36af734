"""How long the page takes to open a conversation of 2,000 messages, against one of 20.

    python -m benchmarks.page [--runs 20]

A real server and Chromium, on the demo company. The time is the browser's own, from following the
link to the frame that shows the newest message. The two take turns, so any load falls on both.
"""

import argparse
import statistics
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.deployment import deployed
from tests.web.browsing import chromium_path, launch, sign_in_as, stored

LENGTHS = (20, 2000)
OPEN = """async ([conversation, newest]) => {
  const frame = () => new Promise(requestAnimationFrame);
  location.hash = "/";
  while (!document.querySelector(".welcome")) await frame();
  await frame();
  performance.clearResourceTimings();
  const began = performance.now();
  location.hash = `/c/${conversation}`;
  while (!document.querySelector(".transcript")?.textContent.includes(newest)) await frame();
  await new Promise((painted) => setTimeout(painted));
  const took = performance.now() - began;
  const read = performance.getEntriesByType("resource").filter((r) => r.initiatorType === "fetch");
  return [took, read.length, read.reduce((sum, each) => sum + each.decodedBodySize, 0)];
}"""


def main(runs: int) -> None:
    if not (chromium := chromium_path()):
        raise SystemExit("Chromium is not on PATH, and CHROMIUM does not name it.")
    with (
        redirect_stderr(StringIO()),  # the server's log
        TemporaryDirectory() as home,
        deployed(Path(home)) as company,
        sync_playwright() as playwright,
    ):
        ids = {length: stored(company, "E001", "Message", length) for length in LENGTHS}
        server = company.serve()
        page = launch(playwright, chromium).new_page()
        sign_in_as(page.context, company.token("E001"), server)
        page.goto(server.url)
        rounds = [
            [page.evaluate(OPEN, [ids[length], f"Message {length}"]) for length in LENGTHS]
            for _ in range(runs + 1)
        ]
    print("| Messages | Median | Slowest | Requests | Read |\n|--:|--:|--:|--:|--:|")
    for length, opened in zip(LENGTHS, zip(*rounds[1:], strict=True), strict=True):
        times, requests, sizes = zip(*opened, strict=True)
        print(
            f"| {length:,} | {statistics.median(times):.0f} ms | {max(times):.0f} ms "
            f"| {max(requests)} | {max(sizes) / 1000:.1f} kB |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    main(parser.parse_args().runs)
