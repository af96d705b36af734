"""How long the commands take to start."""

import os
import subprocess
import sys
import time
from statistics import median

from scale.installation import site

_TIMES = 5


async def measure() -> None:
    async with site() as here:
        for arguments in (["--help"], ["token", "E001"]):
            command, times = [sys.executable, "-m", "staffdesk", *arguments], []
            for _ in range(_TIMES):
                start = time.perf_counter()
                environment = os.environ | here.environment
                subprocess.run(command, env=environment, capture_output=True, check=True)
                times.append(time.perf_counter() - start)
            print(f"  staffdesk {' '.join(arguments)}: {median(times):.2f} s")
        times = []
        for _ in range(_TIMES):
            start = time.perf_counter()
            async with here.running():
                times.append(time.perf_counter() - start)
        print(f"  server ready: {median(times):.2f} s")
