"""Where a sample runs: a scratch folder, beside the build under test."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HUNG_SECONDS = 120


@dataclass
class Workshop:
    build: Path
    folder: Path

    def setting(self, name):
        """One of the build's CMake variables."""
        return re.search(rf"^{name}:\w+=(.*)", (self.build / "CMakeCache.txt").read_text(), re.M)[1]

    def attempt(self, *command, environment=None):
        """Runs a command. Its messages go with its output, as on a terminal."""
        path = [self.build, Path(sys.executable).parent, os.environ["PATH"]]
        defaults = {
            "PATH": os.pathsep.join(map(str, path)),
            "ASAN_OPTIONS": "exitcode=99:detect_leaks=0",  # a sample need not release its results
        }
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | defaults | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=HUNG_SECONDS,
            check=False,
        )

    def run(self, *command, environment=None):
        """The output of a command that must succeed."""
        result = self.attempt(*command, environment=environment)
        assert result.returncode == 0, f"{result.stdout}exit status {result.returncode}"
        return result.stdout

    def install(self):
        """Installs the build in the folder. Returns the variables under which it is found."""
        prefix = self.folder / "prefix"
        self.run("cmake", "--install", self.build, "--prefix", prefix)
        libraries = prefix / self.setting("CMAKE_INSTALL_LIBDIR")
        return {
            "CMAKE_PREFIX_PATH": str(prefix),
            "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": str(libraries),
        }
