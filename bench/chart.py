"""Draws the README's chart from the latest ratios that make bench recorded."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl  # type: ignore[import-not-found, unused-ignore]
from matplotlib.figure import Figure  # type: ignore[import-not-found, unused-ignore]


class Headline(NamedTuple):
    job: str
    peer: str
    case: str  # as the benchmark's report has them
    label: str = "ratio"


HEADLINES = [
    Headline("Exact image search, pruned", "FAISS", "Fashion-MNIST, u8 rows", "IndexFlatL2"),
    Headline("Exact search, scanning u8", "FAISS", "u8, batch"),
    Headline("Exact search, scanning f32", "FAISS", "f32, batch"),
    Headline("Hamming search", "FAISS", "Hamming, batch"),
    Headline("Encoding q4_0", "ggml", "q4_0, encode", "vs ggml"),
    Headline(
        "q4_0 matrix times a vector", "ggml", "q4_0 16,384 x 16,384 times 1 column", "over ggml"
    ),
    Headline("q4_0 matrix times 512", "ggml", "q4_0 4,096 x 4,096 times 512 columns", "over ggml"),
    Headline("Haversine", "NumPy", "Haversine of 16,777,216 pairs of f32 points", "vs NumPy"),
    Headline(
        "Nearest of a million poses",
        "OMPL",
        "SE(3): 1,000,000 poses inserted one at a time, then queried",
        "snug f64",
    ),
    Headline("Transforming vertices", "cglm", "32-byte vertices: position and f16 normal"),
    Headline(
        "Genotype PCA in R", "base R", "PCA of 2,000 x 50,000 genotypes from a .bed with 1% missing"
    ),
]


def headline_ratios(record: Path) -> list[float]:
    entries = map(json.loads, record.read_text(encoding="utf-8").splitlines())
    latest = {(entry["case"], entry["label"]): entry["ratio"] for entry in entries}
    if missing := [line.job for line in HEADLINES if (line.case, line.label) not in latest]:
        raise SystemExit(f"{record} has no ratio for: {'; '.join(missing)}")
    return [latest[line.case, line.label] for line in HEADLINES]


def draw(ratios: list[float], picture: Path) -> None:
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([line.job for line in HEADLINES], [ratio - 1 for ratio in ratios], left=1)
    labels = [
        f"{ratio:.{int(ratio < 20)}f}\N{MULTIPLICATION SIGN} {line.peer}"
        for ratio, line in zip(ratios, HEADLINES, strict=True)
    ]
    axes.bar_label(bars, labels, padding=4)
    axes.set(
        xscale="log", xlim=(min(1, *ratios), 4 * max(ratios)), xlabel="Times as fast as the peer"
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    # Text stays text, and the same ratios give the same bytes.
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "snug"}):
        figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    draw(headline_ratios(arguments.record), arguments.picture)
