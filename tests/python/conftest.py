"""Fixtures that find and run the built program."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build_dir():
    """The build under test: $SNUG_BUILD, or build/ in the repository."""
    return Path(os.environ.get("SNUG_BUILD", ROOT / "build")).resolve()


@pytest.fixture
def snug(build_dir, tmp_path):
    """Runs the program in tmp_path and asserts its exit status.

    Keywords go to subprocess.run; by default stdout and stderr are captured as text.
    """

    def run(*args, status=0, **keywords):
        defaults = {
            "cwd": tmp_path,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        command = [build_dir / "snug", *map(str, args)]
        result = subprocess.run(command, check=False, **(defaults | keywords))
        assert result.returncode == status, result.stderr
        return result

    return run
