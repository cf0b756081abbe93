"""Prints each result beside its target, and remembers what fell short."""

import json
import os
import statistics
from collections.abc import Sequence

from machine import UNITS, Limit


class Report:
    def __init__(self, limits: dict[str, Limit]) -> None:
        self._limits = limits
        self._case = ""
        self._missed: list[str] = []
        self._wrong: list[str] = []

    def print_limits(self) -> None:
        self.case("Limits of this machine")
        for measure, (rate, instructions) in self._limits.items():
            self.line(measure, f"{rate / 1e9:,.1f} G{UNITS[measure]}/s with {instructions}")

    def case(self, title: str) -> None:
        self._case = title
        print(f"\n{title}", flush=True)

    def line(self, label: str, text: str) -> None:
        print(f"  {label:<12} {text}", flush=True)

    def target(self, label: str, result: str, target: str, met: bool) -> None:
        self.line(label, f"{result}; target {target}: {'met' if met else 'MISSED'}")
        if not met:
            self._missed.append(f"{self._case} ({label})")

    def ratio(
        self,
        ratios: Sequence[float],
        target: float | None,
        at_most: bool = False,
        label: str = "ratio",
    ) -> None:
        """Judges the median of the rounds' ratios or, with no target, only prints it."""
        median = statistics.median(ratios)
        if path := os.environ.get("SNUG_RATIOS"):  # for chart.py
            with open(path, "a", encoding="utf-8") as record:
                print(
                    json.dumps({"case": self._case, "label": label, "ratio": median}), file=record
                )
        result = f"{median:.2f}x (rounds: {' '.join(f'{ratio:.2f}' for ratio in ratios)})"
        if target is None:
            self.line(label, result)
        elif at_most:
            self.target(label, result, f"at most {target:g}x", median <= target)
        else:
            self.target(label, result, f"{target:g}x", median >= target)

    def share(self, rate: float, measures: Sequence[str]) -> None:
        """A rate as a share of the highest of the limits that could apply to it."""
        limits = [self._limits[measure] for measure in measures if measure in self._limits]
        text = f"{rate / 1e9:,.1f} G{UNITS[measures[0]]}/s"
        if limits:
            highest, instructions = max(limits)
            self.line("limit", f"{text}, {rate / highest:.0%} of the limit of {instructions}")
        else:
            self.line("limit", f"{text}; no limit was measured for this instruction set")

    def check(self, claim: str, holds: bool) -> None:
        self.line("answers", f"{claim}: {'yes' if holds else 'NO'}")
        if not holds:
            self._wrong.append(f"{self._case}: {claim}")

    def finish(self) -> int:
        """Returns the exit status. Speed varies with the machine, so only wrong answers fail."""
        print()
        for heading, entries in ("Missed", self._missed), ("Untrue", self._wrong):
            for entry in entries:
                print(f"{heading}: {entry}")
        if not self._missed and not self._wrong:
            print("Every target was met, and the answers agree.")
        return 1 if self._wrong else 0
