"""Every benchmark in turn, each in a process of its own.

LOGICAD_DATA=DIR ANOMALIB_PYTHON=PYTHON python -m benchmarks
"""

import subprocess
import sys

from tests.real_products import data_folder

RUNS = (
    "accuracy products disturbed small fp32",
    "products --disturbed --speed --peers",
    "products --no-marks",
    "products --bad 5",
    "recorded",
    "engine",
    "analysis",
    "language_model",
    "service",
    "line",
    "editing",
    "codes",
)


def main() -> int:
    data_folder()
    codes = []
    for name, *arguments in map(str.split, RUNS):
        print(f"\n=== {name}", flush=True)
        codes.append(subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode)
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
