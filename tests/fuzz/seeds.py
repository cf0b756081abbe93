"""Small valid inputs for the fuzzers to start from, by format."""

import gzip
import io
import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np

MATRIX = np.linspace(-3, 3, 64, dtype=np.float32).reshape(2, 32)
RECORD = np.dtype([("id", ">u2"), ("pose", [("xyz", "<f4", (3,)), ("name", "S3")])], align=True)

TABLES = [
    "x,y,z\n1,2,3\n-4,18446744073709551615,6\n",
    "\ufeffTitle;;\r\nname;a;b\r\n\r\nann;1.234,5;NA\r\nbo;-2,5e3;\r\n",
    '# note\n"V1" "V2"\n"1"  0.5\tInf\n"2" nan -1e-320\n',
    '"",2020,2021\n"a ""b""\nc","1,234.5",#N/A\n"d",TRUE,9007199254740993\n',
    "5.1\t3.5\tsetosa\t\n4.9\t3.0\tvirginica\t\n",
    "value\n1,5\n2,25\n",
]

# Each is tried in all three layouts.
TRAJECTORIES = [
    "# t x y z qx qy qz qw\n1305031098.6659 1 2 3 0 0 .6 .8\r\n1.4e9 nan -1 inf 0 0 0 1\n",
    "1 0 0 5 0 1 0 6 0 0 1 7\n0 0 -1 -2 0 1 0 9 1 0 0 5e-1\n",
    "t,x,y,z,w,a,b,c\n1403715524907143168,1,2,3,1,0,0,0" + ",0.5" * 9,
]

# The one-letter names are the tensors of expression.c.
EXPRESSIONS = [
    "sum(sin(a) * b, axis=0)",
    "(a - mean(a, 0)) / std(a, axis=-2, ddof=1, keepdims=true)",
    "where(m & u > 2 | !(b <= 1.5e-3), -2 ** u, i // 7 %% 3)",
    "cumsum(g, 1, na.rm=TRUE) + cummax(q, axis=None) ^ 2",
    "np.clip(round(a, 2), -inf, pi) \u2212 log(b, base=3)\u00a0\u00d7 .5",
    "i64(q) * i - -9223372036854775808 % 1_000L",
    "argmax(max(a, b), skip_missing=1) + count(z) + norm(t, axis=1) + prod(s)",
    "and(any(is.na(g)), not bool(f64(i))) || ~all(atan2(a, f32(u)) != fma(a, b, s))",
    "(" * 999 + "-a" + ")" * 999,
    "+".join("abu" * 330),
]


def npy(array: np.typing.NDArray[np.generic], version: tuple[int, int] = (1, 0)) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def npz(method: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.npy"), npy(MATRIX), method)
        archive.writestr(zipfile.ZipInfo("b.npy"), npy(np.zeros(2, RECORD)), method)
    return stream.getvalue()


def gguf(order: str) -> bytes:
    """Metadata of each shape, and tensors of a plain, a block and an unsupported type."""

    def pack(layout: str, *values: float) -> bytes:
        return struct.pack(order + layout, *values)

    def text(string: str) -> bytes:
        return pack("Q", len(string)) + string.encode()

    pairs = [
        text("general.alignment") + pack("II", 4, 32),
        text("name") + pack("I", 8) + text("seed"),
        text("words") + pack("IIQ", 9, 8, 2) + text("a") + text("bc"),
        text("nested") + pack("IIQIQff", 9, 9, 1, 6, 2, 0.5, 1.5),
    ]
    tensors = [
        text("f32") + pack("IQQIQ", 2, 4, 2, 0, 0),
        text("q4_0") + pack("IQQIQ", 2, 32, 1, 2, 32),
        text("iq4_nl") + pack("IQIQ", 1, 32, 20, 64),
    ]
    header = b"GGUF" + pack("IQQ", 3, len(tensors), len(pairs)) + b"".join(pairs + tensors)
    return header + bytes(-len(header) % 32) + bytes(range(96))


def ply(order: str) -> bytes:
    """Groups, a series, a list of one length and a list of several. No order makes it text."""
    encoding = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    properties = [
        "float x",
        "float y",
        "float z",
        "uchar r",
        "uchar g",
        "uchar b",
        "short f_0",
        "short f_1",
    ]
    header = [
        f"ply\nformat {encoding} 1.0\ncomment seed\nobj_info a\nelement vertex 1",
        *(f"property {each}" for each in properties),
        "property list int double seen\nelement face 2\nproperty list uchar int vertex_index",
        "property char flag\nend_header\n",
    ]
    records = {
        "3f3B2hid": (0.5, 1, 2, 3, 4, 5, -6, 7, 1, 1e-300),
        "B3ib": (3, 0, 0, 0, -1),
        "Bib": (1, 0, 1),
    }
    body = [
        struct.pack(order + codes, *values) if order else f"{' '.join(map(str, values))}\n".encode()
        for codes, values in records.items()
    ]
    return "\n".join(header).encode() + b"".join(body)


def written_by_snug(program: Path, extension: str, *options: str) -> bytes:
    """For what only snug writes, such as its description of packed and scaled tensors."""
    source, target = (program.with_name(f"seed{end}") for end in (".npy", extension))
    source.write_bytes(npy(MATRIX))
    subprocess.run([program, "convert", source, target, *options], check=True)
    return target.read_bytes()


def seeds(program: Path) -> dict[str, list[bytes]]:
    arrays = [
        npy(MATRIX),
        npy(np.asfortranarray(MATRIX.astype(">f8")), (2, 0)),
        npy(np.zeros((2, 2), RECORD), (3, 0)),
        npy(np.zeros(3, "V2")),
    ]
    images = b"\0\0\x0b\x02" + struct.pack(">II", 2, 3) + bytes(range(12))
    samples = b"f a 0 0 1 -9\nf b 0 0 2 1\r\ng\tc\t0\t0\t0\t2\n"
    variants = b"1 rs1 0 100 A G\n1 rs2 0 200 C T\n"
    conversions = ["f16", "q4_0", "u3 --scale row", "e2m1 --scale 1x8"]
    return {
        "npy": arrays,
        "npz": [npz(zipfile.ZIP_STORED), npz(zipfile.ZIP_DEFLATED)],
        "safetensors": [
            written_by_snug(program, ".safetensors", "--type", *how.split()) for how in conversions
        ],
        "idx": [images],
        "gz": [
            gzip.compress(arrays[0], mtime=0),
            gzip.compress(images[:7], mtime=0) + gzip.compress(images[7:], 0, mtime=0),
        ],
        "gguf": [gguf("<"), gguf(">")],
        "fvecs": [struct.pack("<iffiff", 2, 1, 2, 2, 3, 4)],
        "bed": [
            b"\f".join([samples, variants, b"\x6c\x1b" + body])
            for body in (b"\1\x1b\x24", b"\0abc")
        ],
        "expression": [text.encode() for text in EXPRESSIONS],
        "csv": [table.encode() for table in TABLES],
        "ply": [ply(order) for order in ("", "<", ">")],
        "tum": [text.encode() for text in TRAJECTORIES],
    }
