"""Run one `deadpan train` or `pretrain` command and keep its figures.

python -m benchmarks.record NAME [--score DATA] -- train semeval18 --out model
"""

import argparse
import json
import os
import shlex
from pathlib import Path

from benchmarks.process import run_deadpan
from benchmarks.results import write_result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the result goes to results/NAME.json")
    parser.add_argument("--score", metavar="DATA", help="a test set to report on")
    parser.add_argument("arguments", nargs="+")
    given = parser.parse_args()

    finished = run_deadpan(*given.arguments)
    out = Path(given.arguments[given.arguments.index("--out") + 1])
    figures = {"seconds": finished.seconds, "peak_mb": finished.peak_mb}
    figures["threads"] = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))
    if given.arguments[0] == "pretrain":
        made = json.loads((out / "pretraining.json").read_bytes())
        figures |= {name: made[name] for name in ("held_out_loss", "texts")}
    else:
        made = json.loads((out / "deadpan.json").read_bytes())["provenance"]
        figures |= {name: made[name] for name in ("precision", "best_step", "dev", "int8")}
    if given.score:
        figures["test"] = json.loads(run_deadpan("evaluate", given.score, "--model", out, "--json").output)

    command = shlex.join(["deadpan", *given.arguments])
    write_result(given.name, command, {"seed": made["config"]["seed"], "config": made["config"], **figures})


if __name__ == "__main__":
    main()
