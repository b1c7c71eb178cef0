#!/usr/bin/env python3
"""Tests the Slurm scripts and launches across hosts, on a private cluster. Needs root."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import scenarios
from cluster import Cluster, enter_head
from support.launch import MPI_SETTINGS, ROOT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "mpimr")
    parser.add_argument("--only", default="", help="run the tests whose name holds this text")
    options = parser.parse_args()
    os.environ.update(OMPI_MCA_btl="self,vader,tcp")
    enter_head()
    tests = [test for test in scenarios.TESTS if options.only in test.__name__]
    failed = 0
    with tempfile.TemporaryDirectory(prefix="mpimr-cluster-") as name:
        folder = Path(name)
        # munged wants its socket in a folder that all may enter.
        folder.chmod(0o755)
        cluster = Cluster(folder)
        os.environ.update(MPI_SETTINGS, MPIMR=str(options.program.resolve()))
        os.environ["TMPDIR"] = str(cluster.local)
        for test in tests:
            start = time.monotonic()
            (folder / test.__name__).mkdir()
            os.chdir(folder / test.__name__)
            try:
                test(cluster)
                print(f"ok {test.__name__} ({time.monotonic() - start:.1f} s)", flush=True)
            except Exception:
                failed += 1
                print(f"FAIL {test.__name__}\n{traceback.format_exc()}", flush=True)
                for log in Path().rglob("*.log"):
                    print(f"{log}:\n{log.read_text(errors='replace')[-1500:]}")
                cluster.cancel_jobs()
        cluster.stop()
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
