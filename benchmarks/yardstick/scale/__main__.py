"""Run from benchmarks/yardstick, with staffdesk installed: python -m scale [PART...]"""

import argparse
import asyncio
import os

from scale import postgresql, starting, streams, years

PARTS = {
    "years": years.measure,
    "streams": streams.measure,
    "starting": starting.measure,
    "postgresql": postgresql.measure,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
for part in parser.parse_args().parts or PARTS:
    print(f"\n{part} (load {os.getloadavg()[0]:.1f})", flush=True)
    asyncio.run(PARTS[part]())
