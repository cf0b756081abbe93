"""Fashion-MNIST, as the search benchmarks read it."""

import argparse
from pathlib import Path

import numpy as np
from binding import Array, Snug


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        metavar="DIR",
        help="the gzipped IDX files (default: %(default)s)",
    )


def load_images(snug: Snug, folder: Path) -> tuple[Array, Array]:
    """The training images and the test images, each as a row of bytes."""

    def images(name: str) -> Array:
        pixels = snug.to_numpy(snug.load(folder / f"{name}-images-idx3-ubyte.gz"), np.uint8)
        return pixels.reshape(len(pixels), -1)

    return images("train"), images("t10k")
