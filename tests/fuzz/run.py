"""Runs each fuzzer from its seeds: run.py BUILD [--only FORMAT...] [libFuzzer's flags]"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import seeds

# No input of this size may hang, or make snug allocate what it only claims to hold.
LIMITS = ["-max_len=4096", "-timeout=20", "-malloc_limit_mb=256"]


def fuzz(build: Path, extension: str, files: list[bytes], flags: list[str]) -> bool:
    """Starts from the seeds alone, so that a run with -seed and -runs can be repeated."""
    corpus = build / "fuzz" / extension
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True)
    for number, contents in enumerate(files):
        (corpus / f"seed-{number}").write_bytes(contents)
    result = subprocess.run(
        [build / f"fuzz_{extension}", corpus, f"-artifact_prefix={corpus}-", *LIMITS, *flags],
        check=False,
        stderr=subprocess.PIPE,
        errors="replace",
    )
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr)
    if result.returncode == 0 and done:
        print(f"{extension}: {done[1]} inputs reached {done[2]} edges", flush=True)
        return True
    print(f"{extension} failed:", *result.stderr.splitlines()[-80:], sep="\n    ", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", nargs="+", metavar="FORMAT")
    arguments, flags = parser.parse_known_args()
    build = arguments.build.resolve()
    files = seeds(build / "snug")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        names = arguments.only or files
        results = list(pool.map(lambda name: fuzz(build, name, files[name], flags), names))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
