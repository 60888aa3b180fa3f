"""The peak memory of `foldlens annotate -o`, as a file grows."""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.timing import header, row
from tests.commands import COMMAND

LENGTH = 30

if __name__ == "__main__":
    header(f"records of {LENGTH} residues", "seconds", "peak resident memory (MB)")
    for records in (20, 200):
        with tempfile.TemporaryDirectory() as folder:
            fasta = Path(folder, "in.fasta")
            start = time.perf_counter()
            fasta.write_text(
                "".join(f">p{n}\n{''.join(random.choices('DEFHIKLMPQRSVWY', k=LENGTH))}\n" for n in range(records))
            )
            process = subprocess.Popen(
                [*COMMAND, "annotate", fasta, "--json", "-o", f"{folder}/out"], stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise RuntimeError("foldlens annotate failed.")
            row(records, f"{time.perf_counter() - start:.0f}", f"{usage.ru_maxrss * 1024 / 1e6:.0f}")
