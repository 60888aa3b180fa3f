"""Runs each benchmark in a process of its own."""

import argparse
import os
import subprocess
import sys

PARTS = ["trunk", "memory", "trainer", "quality", "mutations", "interfaces", "batch", "pages", "serving", "accuracy"]
LONG = ["extremes", "lab", "attribution", "true_size", "homology", "rows", "why", "sites"]
TIMED = ("trunk", "trainer", "quality", "mutations", "attribution")
# Keeping freed memory spares large temporaries their page faults. That helps the peers most, so timings use it.
KEEP_FREED = {"MALLOC_MMAP_THRESHOLD_": str(2**32), "MALLOC_TRIM_THRESHOLD_": str(2**34)}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", help=f"by default {', '.join(PARTS)}; there are also {', '.join(LONG)}")
parser.add_argument("--chains", help="a Parquet table of chains, for accuracy, homology and why")
parser.add_argument("--assays", help="a folder with dms.parquet and dms_assays.parquet, for mutations")
parser.add_argument("--default-allocator", action="store_true", help="time with glibc's own settings")
options = parser.parse_args()
for part in options.parts or PARTS:
    if part not in PARTS + LONG:
        parser.error(f"there is no benchmark {part}")
    print(f"\n## {part}\n", flush=True)
    if part in ("accuracy", "homology", "why") and not options.chains:
        print("Not run: it needs --chains.")
        continue
    allocator = KEEP_FREED if part in TIMED and not options.default_allocator else {}
    inputs = dict.fromkeys(("accuracy", "homology", "why"), options.chains) | {"mutations": options.assays}
    arguments = filter(None, [inputs.get(part)])
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *arguments], env=os.environ | allocator, check=True)
