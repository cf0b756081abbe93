"""Exact nearest neighbours among rows of bytes, by NumPy alone."""

import numpy as np
from binding import Array, Neighbours

BLOCK_PAIRS = 1 << 24  # distances held at once


def exact_neighbours(rows: Array, queries: Array, k: int) -> Neighbours:
    """By squared distance, ties to the lowest index. Over 0s and 1s that is Hamming distance."""
    # Centred bytes give products of at most 2^14, so f32 sums 1,024 of them without rounding.
    assert rows.dtype == queries.dtype == np.uint8 and rows.shape[1] <= 1024
    rows, queries = (np.subtract(each, 128, dtype=np.float32) for each in (rows, queries))
    row_norms, query_norms = (np.vecdot(each, each).astype(np.int64) for each in (rows, queries))
    count = len(rows)
    row_keys = row_norms * count + np.arange(count)

    best = []
    step = max(1, BLOCK_PAIRS // count)
    for start in range(0, len(queries), step):
        keys = (queries[start : start + step] @ rows.T).astype(np.int64)
        keys *= -2 * count
        keys += row_keys
        keys.partition(k - 1)
        best.append(np.sort(keys[:, :k]))
    distances, indices = np.divmod(np.concatenate(best), count)
    return Neighbours(indices, distances + query_norms[:, None])


def select(found: Neighbours, queries: slice) -> Neighbours:
    return Neighbours(found.indices[queries], found.distances[queries])


def join(parts: list[Neighbours]) -> Neighbours:
    return Neighbours(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def identical(found: Neighbours, truth: Neighbours) -> bool:
    return all(np.array_equal(mine, true) for mine, true in zip(found, truth, strict=True))


def recall(found: Neighbours, truth: Neighbours) -> float:
    """The share of the true neighbours that were found."""
    return float((truth.indices[:, :, None] == found.indices[:, None, :]).any(axis=2).mean())
