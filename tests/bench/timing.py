"""What the comparisons share."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "mr-bench"


def peers_prefix() -> str:
    return subprocess.check_output([HERE / "peers"], text=True).strip()


def timed(argv: list[str], out: Path) -> tuple[float, float, int] | None:
    """Wall seconds, CPU seconds and peak MiB of one run; None if it failed."""
    shutil.rmtree(out, ignore_errors=True)
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(argv, stdout=log, stderr=log, cwd=out.parent, env={**os.environ, "TMPDIR": out.parent})
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if status:
            log.seek(0)
            print(log.read()[-600:].decode(errors="replace"), file=sys.stderr)
            return None
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
