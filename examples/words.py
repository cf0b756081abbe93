"""Fetches a small model's weights and vocabulary, and runs nearest_words on them."""

import argparse
import os
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, metavar="BUILD_DIR", help="where snug was built")
    parser.add_argument("words", nargs="*", metavar="WORD", help="default: those that you type")
    arguments = parser.parse_args()
    program = arguments.build / "nearest_words"
    try:
        files = [hf_hub_download(MODEL, name) for name in ("model.safetensors", "vocab.txt")]
        os.execv(program, [program, *files, *arguments.words])
    except OSError as error:
        sys.exit(f"words.py: cannot run {program} on {MODEL}: {error}")


if __name__ == "__main__":
    main()
