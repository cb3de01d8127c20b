"""CPU time and peak memory of `rankcheck clicks` on a simulated log: python benchmarks/clicks.py [ROWS]."""

import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DOCUMENTS, QUERIES, PAGE = 1_000_000, 1_000_000, 10


def write_log(path: Path, rows: int) -> None:
    """Queries follow Zipf's law, so most are rare. A query's results vary a little in order."""
    chance = random.Random(1)
    with path.open("w") as log:
        log.write("session_id,query,doc_id,position,clicked\n")
        for session in range(rows // PAGE):
            query = int(QUERIES ** chance.random())
            order = sorted(range(PAGE), key=lambda result: result + 3 * chance.random())
            for position, result in enumerate(order, 1):
                document = (query * 7919 + result * 104_729) % DOCUMENTS
                clicked = chance.random() < (document % 7 + 1) / 10 / position
                log.write(f"s{session:012},some query number {query},sku-{document:08},{position},{clicked:d}\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_log(Path(folder, "log.csv"), int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
        program = "import sys; from rankcheck.cli import main; sys.exit(main())"
        subprocess.run([sys.executable, "-c", program, "clicks", "log.csv"], cwd=folder, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB at the peak")
