"""The contenders of the conversion benchmark. Each writes into memory that is already there."""

import importlib
import importlib.metadata
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_int64, c_size_t
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import ggml_peer
import numpy as np
from binding import Array, Snug, address, load_library
from formats import Format
from timing import fastest

THREADS = 2
SHARES = 16
helpers = ThreadPoolExecutor(THREADS - 1)


class Memory(NamedTuple):
    """f32 values go to `codes`, which is bytes, and come back in `decoded`."""

    values: Array
    codes: Array
    decoded: Array


class Codec(NamedTuple):
    encode: Callable[[], object]
    decode: Callable[[], object]
    dense_codes: Callable[[], Array] | None = None  # where `codes` has another layout


class Converter(Protocol):
    def describe(self) -> str: ...
    def codec(self, form: Format, memory: Memory) -> Codec: ...


def in_parallel(function: Callable[..., object], *arrays: Array) -> Callable[[], None]:
    """A call in which the threads take shares of the arrays in turn, so that neither waits for
    the other. `function` must release the GIL."""
    shares = list(zip(*(np.split(array, SHARES) for array in arrays), strict=True))

    def work(waiting: Iterator[tuple[Array, ...]]) -> None:
        for share in waiting:
            function(*share)

    def run() -> None:
        waiting = iter(shares)
        running = [helpers.submit(work, waiting) for _ in range(THREADS - 1)]
        work(waiting)
        for each in running:
            each.result()

    return run


def streaming_copy(build: Path, source: Array, target: Array) -> tuple[Callable[[], None], str]:
    """The copy, with as many streams as are fastest here, and what it uses."""
    library = load_library(build, "bench_copy")
    library.stream_copy_instructions.restype = c_char_p

    def copy(streams: int, to: Array, share: Array) -> None:
        library.stream_copy(address(to), address(share), *map(c_size_t, (share.nbytes, streams)))

    copies = {each: in_parallel(partial(copy, each), target, source) for each in (1, 2, 4)}

    def trial(streams: int) -> int:
        copies[streams]()
        return source.nbytes

    best = fastest(list(copies), trial)
    return copies[best], f"{library.stream_copy_instructions().decode()}, {best} at a time"


class SnugConverter:
    def __init__(self, build: Path) -> None:
        self._snug = Snug(build, THREADS)

    def describe(self) -> str:
        return self._snug.describe()

    def codec(self, form: Format, memory: Memory) -> Codec:
        snug, count = self._snug, len(memory.values)
        values, decoded = (snug.view(each, "f32", count) for each in memory[::2])
        codes = snug.view(memory.codes, form.name, count)
        return Codec(partial(snug.copy, values, codes), partial(snug.copy, codes, decoded))


class Torch:
    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._torch.set_num_threads(THREADS)

    def describe(self) -> str:
        return f"torch {self._torch.__version__}: {self._torch.backends.cpu.get_cpu_capability()}"

    def codec(self, form: Format, memory: Memory) -> Codec:
        values, codes, decoded = map(self._torch.from_numpy, memory)
        codes = codes.view(getattr(self._torch, str(form.numpy_name)))
        return Codec(partial(codes.copy_, values), partial(decoded.copy_, codes))


class MlDtypes:
    """It takes a byte for each element, so it has room of its own for them."""

    def describe(self) -> str:
        return f"ml_dtypes {importlib.metadata.version('ml_dtypes')}: no choice of instruction set"

    def codec(self, form: Format, memory: Memory) -> Codec:
        cast = partial(np.copyto, casting="unsafe")
        wide = np.ones(len(memory.values), np.uint8)
        codes = wide.view(form.dtype)
        return Codec(
            in_parallel(cast, codes, memory.values),
            in_parallel(cast, memory.decoded, codes),
            lambda: wide[::2] | wide[1::2] << 4,
        )


class Ggml(ggml_peer.Library):
    """ggml has up to two row functions for each way. A short trial picks the faster."""

    def codec(self, form: Format, memory: Memory) -> Codec:
        if form.numpy_name:
            half = "fp16" if form.name == "f16" else form.name
            encoders = [f"ggml_cpu_fp32_to_{half}", f"ggml_fp32_to_{half}_row"]
            decoders = [f"ggml_cpu_{half}_to_fp32", f"ggml_{half}_to_fp32_row"]
        else:
            encoders = [f"quantize_row_{form.name}", f"quantize_row_{form.name}_ref"]
            decoders = [f"dequantize_row_{form.name}"]
        return Codec(
            self._fastest(encoders, memory.values, memory.codes),
            self._fastest(decoders, memory.codes, memory.decoded),
        )

    def _fastest(self, names: list[str], source: Array, target: Array) -> Callable[[], None]:
        def convert(function: Any, share: Array, to: Array) -> None:
            count = len(share if share.dtype == np.float32 else to)
            function(address(share), address(to), c_int64(count))

        calls = [in_parallel(partial(convert, self.c[name]), source, target) for name in names]

        def trial(call: Callable[[], None]) -> int:
            call()
            return 1

        return fastest(calls, trial) if len(calls) > 1 else calls[0]


PEERS: dict[str, Callable[[], Converter]] = {"torch": Torch, "ggml": Ggml, "ml_dtypes": MlDtypes}
