"""Reads Markdown: its fenced samples, with the notes above them, and its links."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

NOTE = r" *<!-- (given|then|not run):\s((?:(?!-->).)*?)\s*-->\n"
FENCED = re.compile(
    rf"^(?P<notes>(?:{NOTE})*) *(?P<fence>```+|~~~+)(?P<kind>[^\n]*)\n(?P<code>.*?)^ *(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)
CHECKOUT_PATH = re.compile(
    r"(\.ci|bench|cli|cmake|docs|examples|include/snug|r|scripts|src|tests)/"
)


@dataclass
class Sample:
    page: str
    line: int  # of its first line of code
    kind: str
    code: str
    given: str  # code that the reader does not see, to run before it
    then: str  # and after it
    not_run: str  # why it is only compiled or parsed

    def __str__(self):
        return f"{self.page}:{self.line}"


def prose_of(text):
    return FENCED.sub("", text)


def samples_of(text, page):
    stray = re.search(r"^[ >]*(```|~~~|<!-- (given|then|not run)).*", prose_of(text), re.MULTILINE)
    assert not stray, f"{page}: {stray[0]!r} belongs to no sample"
    for block in FENCED.finditer(text):
        notes = dict(re.findall(NOTE, block["notes"], re.DOTALL))
        line = text.count("\n", 0, block.start("code")) + 1
        code = textwrap.dedent(block["code"])
        hidden = (notes.get(name, "") for name in ("given", "then", "not run"))
        yield Sample(page, line, block["kind"].strip(), code, *hidden)


def anchors_of(text):
    """Those that GitHub gives its headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_in_checkout(pattern):
    """Whether a path exists. It may hold a shell's wildcards and braces."""
    if braces := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", pattern):
        start, choices, end = braces.groups()
        return all(is_in_checkout(start + choice + end) for choice in choices.split(","))
    return any(ROOT.glob(pattern.rstrip("/")))


def broken_references(page):
    """Links that lead nowhere, and paths in backticks that the checkout lacks."""
    prose = prose_of(page.read_text(encoding="utf-8"))
    for link in re.findall(r'(?:\]\(|\bsrc=")(?!\w+:)([^\s)"]+)', re.sub(r"`[^`]*`", "", prose)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target.read_text("utf-8"))):
            yield link
    for word in " ".join(re.findall(r"`([^`]*)`", prose)).split():
        if CHECKOUT_PATH.match(word) and not is_in_checkout(word):
            yield word
