"""Shell samples: `sh` holds commands, and `console` holds them after "$ ", with their output."""

import functools
import re
import shlex
import shutil
from itertools import groupby
from pathlib import Path

import pytest
from searches import MPI_ENVIRONMENT

from manual.pages import CHECKOUT_PATH, ROOT, is_in_checkout

PRODUCT = {"snug", "mpirun"}
# These stay in the scratch folder. Any other program needs a reason not to be run.
HARMLESS = {"cat", "cc", "cut", "echo", "head", "ls", "pkg-config", "printf", "sed", "sort", "tail"}
NOT_RUN = {
    r"^(make|cmake|ctest|cpack)\b": "it builds, tests or installs the whole project",
    r"^(sudo|apt|apt-get|dpkg|pip|git|R CMD)\b": "it installs or fetches",
    r"^mpirun .*(--host|-host|-H )": "it needs several machines",
    r"--device[ =]cuda": "it needs a card",
}
ANY_RANKS = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_rmaps_base_oversubscribe": "1"}
BROKEN_PIPE = 141  # as `| head` causes


def simple_commands(line):
    """The words of each command in a pipeline, a list or a substitution, assignments included."""
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars="();|&")
    lexer.whitespace_split = True
    commands, outer = [], [[]]
    for word in lexer:
        if word == "(":
            outer.append([])
        elif word == ")":
            commands.append(outer.pop())
        elif word in ("|", "||", "&&", ";"):
            commands.append(outer.pop())
            outer.append([])
        else:
            outer[-1].append(word)
    return [words for words in commands + outer if words]


def without_assignments(words):
    start = next((i for i, word in enumerate(words) if not re.match(r"\w+=", word)), len(words))
    return words[start:] or ["echo"]


def programs_of(line):
    return {without_assignments(words)[0] for words in simple_commands(line)}


def why_not_run(line):
    for words in simple_commands(line):
        for pattern, reason in NOT_RUN.items():
            if re.search(pattern, " ".join(without_assignments(words))):
                return reason
        if any(map(CHECKOUT_PATH.match, words)):
            return "it works on the checkout"
    return None


@functools.cache
def sources():
    """The text in which every variable and build option of snug's is spelled."""
    patterns = "CMakeLists.txt", "cmake/*", "cli/*", "scripts/*.sh", "src/**/*", "tests/**/*.cmake"
    paths = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def check_make(arguments):
    makefile = (ROOT / "Makefile").read_text()
    targets = " ".join(re.findall(r"^([\w -]+):(?!=)", makefile, re.MULTILINE)).split()
    for word in arguments:
        if variable := re.match(r"(\w+)=", word):
            assert re.search(rf"\b{variable[1]}\b", makefile), f"make takes no {variable[1]}"
        else:
            assert word.startswith("-") or word in targets, f"make has no target {word}"


def check_flags(words, workshop):
    """Those given to one of the build's programs are in its help."""
    while words[0] == "mpirun" or (
        words[1:] and not (workshop.build / Path(words[0]).name).is_file()
    ):
        words = words[1:]
    program = workshop.build / Path(words[0]).name.replace("snug-mpi", "snug")
    flags = [word.partition("=")[0] for word in words if re.match(r"--\w", word)]
    if program.is_file() and flags:
        manual = workshop.attempt(program, *words[1:2] * (program.name == "snug"), "--help").stdout
        for flag in set(flags) - {"--help"}:
            assert re.search(rf"{flag}(?![\w-])", manual), f"{program.name} has no {flag}"


def check_without_running(line, workshop):
    workshop.run("bash", "-n", "-c", line)
    for name in re.findall(r"(?:\b|-D)(SNUG_\w+)=", line):
        assert re.search(rf"\b{name}\b", sources()), f"nothing reads {name}"
    for words in map(without_assignments, simple_commands(line)):
        for path in filter(CHECKOUT_PATH.match, words):
            assert is_in_checkout(path), f"there is no {path}"
        if target := re.fullmatch(r"build/([\w-]+)", words[0]):
            made = workshop.build / target[1], workshop.build / f"CMakeFiles/{target[1]}.dir"
            assert any(map(Path.exists, made)), f"the build has no {target[1]}"
        if words[0] == "make":
            check_make(words[1:])
        else:
            check_flags(words, workshop)


def steps_of(sample):
    """Each command, with the output that is shown for it; None if none can be."""
    lines = re.findall(r"^(?:.*\\\n)*.*\n", sample.code, re.MULTILINE)
    if sample.kind == "sh":
        return [(line, None) for line in lines if simple_commands(line)]
    assert lines[0].startswith("$ "), "a console starts with '$ '"
    steps = []
    for is_command, group in groupby(lines, lambda line: line.startswith("$ ")):
        if is_command:
            steps += [(line[2:], "") for line in group]
        else:
            steps[-1] = steps[-1][0], "".join(group)
    return steps


def run_step(line, shown, workshop, environment):
    """A step may fail only if it shows a message. In what is shown, … stands for any text."""
    result = workshop.attempt("bash", "-eo", "pipefail", "-c", line, environment=environment)
    statuses = (0, BROKEN_PIPE, *((1, 2) if "snug: " in (shown or "") else ()))
    assert result.returncode in statuses, f"$ {line}{result.stdout}exit status {result.returncode}"
    if shown is not None:
        pattern = ".*".join(map(re.escape, shown.split("…")))
        assert re.fullmatch(pattern, result.stdout, re.DOTALL), f"$ {line}prints\n{result.stdout}"


def check_shell(sample, workshop):
    """Of a sample that cannot run whole, only snug's own commands are run."""
    steps = steps_of(sample)
    programs = {program for line, _ in steps for program in programs_of(line)}
    if "mpirun" in programs and not (
        shutil.which("mpirun") and (workshop.build / "snug-mpi").exists()
    ):
        pytest.skip(f"{sample} needs Open MPI, and a build without sanitizers")
    if "cc" in programs and workshop.setting("SNUG_SANITIZE"):
        pytest.skip(f"{sample} cannot link with this build's sanitizer")
    reasons = [sample.not_run or why_not_run(line) for line, _ in steps]
    unknown = [
        name for name in programs - PRODUCT - HARMLESS if not name.startswith(("./", "build/"))
    ]
    assert any(reasons) or not unknown, f"{unknown} is neither known as harmless nor marked not run"

    (workshop.folder / "build").symlink_to(workshop.build)
    environment = (
        MPI_ENVIRONMENT | ANY_RANKS | (workshop.install() if "pkg-config" in programs else {})
    )
    workshop.run("bash", "-ec", sample.given)
    for (line, shown), reason in zip(steps, reasons, strict=True):
        if reason or (any(reasons) and not programs_of(line) <= PRODUCT):
            check_without_running(line, workshop)
        else:
            run_step(line, shown, workshop, environment)
    if any(reasons):
        why = "; ".join(dict.fromkeys(filter(None, reasons)))
        pytest.skip(f"{sample} is checked but not run whole: {why}")
    workshop.run("bash", "-ec", sample.then)
