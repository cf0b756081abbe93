"""FAISS at its best on this machine."""

import importlib
import itertools
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from binding import Array, Neighbours
from machine import cpu_field
from oracle import join
from timing import fastest

Search = Callable[[Array], Neighbours]


def choose_kernels() -> None:
    """Must come before FAISS is loaded.

    Its wheel bundles an OpenBLAS that runs SSE3 kernels, several times slower, on processors that
    it does not know. Under SNUG_ISA=avx2, FAISS is held to AVX2 as snug is.
    """
    flags = set(cpu_field("flags").split())
    capped = os.environ.get("SNUG_ISA") == "avx2"
    if not capped and {"avx512f", "avx512dq", "avx512bw", "avx512vl"} <= flags:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    elif {"avx2", "fma"} <= flags:
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
    if capped:
        os.environ["FAISS_SIMD_LEVEL"] = "AVX2"


def search_in_batches(index: Any, queries: Array, k: int, size: int) -> Neighbours:
    parts = (index.search(queries[i : i + size], k) for i in range(0, len(queries), size))
    return join([Neighbours(indices, distances) for distances, indices in parts])


class Faiss:
    """Each search method tries FAISS's settings, and returns the fastest search and its name."""

    def __init__(self, threads: int, k: int) -> None:
        choose_kernels()
        self._faiss = importlib.import_module("faiss")
        self._threads = threads
        self._k = k

    def describe(self) -> str:
        blas = [
            f"{pool['internal_api']} {pool['version']} with {pool.get('architecture')} kernels"
            for pool in importlib.import_module("threadpoolctl").threadpool_info()
            if pool["user_api"] == "blas" and "faiss" in pool["filepath"]
        ]
        level = self._faiss.SIMDConfig.get_level_name()
        return f"FAISS {self._faiss.__version__}: {', '.join([level, *blas])}"

    def flat_batch(self, rows: Array, sample: Array) -> tuple[Search, str]:
        index = self._flat_index(rows)
        # FAISS itself cuts larger batches into blocks of 4,096.
        size = fastest(
            [256, 512, 1024, 2048, 4096],
            lambda size: len(self._search(index, size)(sample[: max(size, 1024)]).indices),
        )
        return self._search(index, size), f"IndexFlatL2, batches of {size:,}"

    def flat_single(self, rows: Array, sample: Array) -> tuple[Search, str]:
        index = self._flat_index(rows)
        threads = fastest(
            list(range(1, self._threads + 1)),
            lambda threads: len(self._search(index, 1, threads)(sample[:20]).indices),
        )
        return self._search(index, 1, threads), f"IndexFlatL2, threads: {threads}"

    def panorama(self, rows: Array, sample: Array) -> tuple[Search, str]:
        """FAISS's exact pruning. It wants the rows turned onto their principal axes."""
        dimensions = rows.shape[1]
        rotation = self._faiss.PCAMatrix(dimensions, dimensions)
        rotation.train(rows)
        turned = rotation.apply(rows)

        def configure(setting: tuple[int, int]) -> Search:
            index = self._faiss.IndexFlatL2Panorama(dimensions, *setting)
            index.add(turned)
            search = self._search(index, len(sample))
            return lambda queries: search(rotation.apply(queries))

        def best_of(settings: list[tuple[int, int]]) -> tuple[int, int]:
            searches = {setting: configure(setting) for setting in settings}
            return fastest(settings, lambda each: len(searches[each](sample[:100]).indices))

        levels, _ = best_of([(levels, 512) for levels in (14, 28, 49, 56, 98)])
        _, size = best_of([(levels, size) for size in (128, 256, 512, 1024)])
        return configure((levels, size)), f"Panorama after PCA, {levels} levels, blocks of {size:,}"

    def binary_batch(self, rows: Array, sample: Array) -> tuple[Search, str]:
        index = self._faiss.IndexBinaryFlat(8 * rows.shape[1])
        index.add(rows)

        def configure(setting: tuple[bool, int]) -> Search:
            index.use_heap, index.query_batch_size = setting
            return self._search(index, len(sample))

        heap, size = fastest(
            list(itertools.product([True, False], [32, 128, 512])),
            lambda setting: len(configure(setting)(sample[:512]).indices),
        )
        name = f"IndexBinaryFlat, {'heaps' if heap else 'counting'}, batches of {size}"
        return configure((heap, size)), name

    def _flat_index(self, rows: Array) -> Any:
        index = self._faiss.IndexFlatL2(rows.shape[1])
        index.add(rows.astype(np.float32))
        return index

    def _search(self, index: Any, batch: int, threads: int | None = None) -> Search:
        def search(queries: Array) -> Neighbours:
            self._faiss.omp_set_num_threads(threads or self._threads)
            return search_in_batches(index, queries, self._k, batch)

        return search
