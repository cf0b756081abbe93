"""PLY files, against a writer and a reader of the tests' own."""

import gzip
import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/geometry"
FORMATS = {"ascii": "ascii", "little": "binary_little_endian", "big": "binary_big_endian"}
CODES = dict(
    zip(
        ["char", "uchar", "short", "ushort", "int", "uint", "float", "double"],
        "bBhHiIfd",
        strict=True,
    )
)
RANDOM = np.random.default_rng(3)


def declared(names, kind, rows):
    return {f"{kind} {name}": rows[:, i] for i, name in enumerate(names.split())}


def ply(encoding, elements, remarks=()):
    """`elements` gives each element's columns by their declarations."""
    header, body = ["ply", f"format {FORMATS[encoding]} 1.0", *remarks], []
    for name, columns in elements.items():
        header.append(f"element {name} {len(next(iter(columns.values())))}")
        header += [f"property {declaration}" for declaration in columns]
        for record in zip(*columns.values(), strict=True):
            codes, numbers = "", []
            for declaration, value in zip(columns, record, strict=True):
                *list_words, kind, _ = declaration.split()
                values = np.ravel(value).tolist()
                if list_words:
                    codes += CODES[list_words[1]]
                    numbers.append(len(values))
                codes += CODES[kind] * len(values)
                numbers += values
            if encoding == "ascii":
                body.append(" ".join(map(repr, numbers)).encode() + b"\n")
            else:
                body.append(struct.pack("<>"[encoding == "big"] + codes, *numbers))
    return "\n".join([*header, "end_header\n"]).encode("latin-1") + b"".join(body)


POSITION, NORMAL = RANDOM.integers(-999, 999, (2, 7, 3)).astype(np.float32) / 8
COLOR = RANDOM.integers(0, 256, (7, 4), np.uint8)
FACES = RANDOM.integers(0, 7, (5, 3), np.int32)
POLYGONS = [[0, 1, 2], [], [3, 4, 5, 6], [1, 2, 3], [6]]
REMARKS = ["comment made by  a scanner", "comment", "comment end_header", "obj_info size 7"]


def mesh(faces=FACES):
    return {
        "vertex": declared("x y z", "float", POSITION)
        | declared("red green blue alpha", "uchar", COLOR)
        | {"char flag": np.arange(-3, 4), "double time": np.arange(7) + 0.1}
        | declared("nx ny nz", "float", NORMAL),
        "face": {"list uchar int vertex_indices": faces}
        | declared("red green blue", "ushort", COLOR[:5]),
        "edge": {"uint from": [1, 2**32 - 1], "short to": [-(2**15), 2]},
    }


@pytest.fixture
def read(snug, tmp_path):
    def tensors(contents, name="in.ply"):
        (tmp_path / name).write_bytes(contents)
        snug("convert", name, "out.npz")
        return dict(np.load(tmp_path / "out.npz"))

    return tensors


def entries(snug, path):
    return {
        each["name"]: each for each in json.loads(snug("info", path, "--json").stdout)["tensors"]
    }


def assert_same(actual, expected):
    assert list(actual) == list(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(actual[name], values, err_msg=name, strict=True)


@pytest.mark.parametrize("encoding", FORMATS)
def test_properties_and_their_groups_are_tensors(snug, read, tmp_path, encoding):
    expected = {
        "position": POSITION,
        "color": COLOR,
        "flag": np.arange(-3, 4, dtype=np.int8),
        "time": np.arange(7) + 0.1,
        "normal": NORMAL,
        "faces": FACES,
        "face.color": COLOR[:5, :3].astype(np.uint16),
        "edge.from": np.uint32([1, 2**32 - 1]),
        "edge.to": np.int16([-(2**15), 2]),
    }
    assert_same(read(ply(encoding, mesh())), expected)
    assert_same(read(gzip.compress(ply(encoding, mesh())), "mesh.gz"), expected)
    assert entries(snug, "in.ply")["ny"]["part_of"] == "normal"
    assert "\nny\tf32\t7\t28\tpart of normal\n" in snug("info", "in.ply").stdout
    for name, values in {"ny": NORMAL[:, 1], "face.vertex_indices": FACES}.items():
        snug("convert", f"in.ply:{name}", "part.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "part.npy"), values, strict=True)


@pytest.mark.parametrize("faces", [FACES, POLYGONS], ids=["triangles", "polygons"])
@pytest.mark.parametrize("source", FORMATS)
def test_a_round_trip_keeps_every_byte(snug, tmp_path, source, faces):
    (tmp_path / "in.ply").write_bytes(ply(source, mesh(faces), REMARKS))
    snug("convert", "in.ply", "between.safetensors")
    for target in FORMATS:
        for path in "in.ply", "between.safetensors":
            assert snug("convert", path, "out.ply", "--ply-encoding", target).stderr == ""
            assert (tmp_path / "out.ply").read_bytes() == ply(target, mesh(faces), REMARKS)


@pytest.mark.parametrize("encoding", FORMATS)
def test_lists_of_several_lengths_are_flat(read, encoding):
    vertices = declared("x y z", "float", POSITION[:5]) | {"list ushort short seen": POLYGONS}
    found = read(ply(encoding, mesh(POLYGONS) | {"vertex": vertices}))
    for name in "faces", "seen":
        assert found[name].tolist() == [index for face in POLYGONS for index in face]
        assert found[f"{name}.lengths"].tolist() == [3, 0, 4, 3, 1]
    np.testing.assert_array_equal(found["position"], POSITION[:5])
    np.testing.assert_array_equal(found["face.color"], COLOR[:5, :3])


@pytest.mark.parametrize(
    ("declarations", "names"),
    [
        ("x nx y ny z nz", "position normal"),
        ("z y x", "position"),
        ("x y", "position"),
        ("x y w z", "x y w z"),
        ("blue green red alpha", "color alpha"),
        ("x y z position", "x y z position"),
        ("texture_u texture_v s t normal_x normal_y normal_z", "uv s t normal"),
        ("scale_0 scale_1 scale_2 rot_0 rot_1 lone_0", "scale rot lone_0"),
        ("f_0 f_1 g f_2", "f_0 f_1 g f_2"),
        ("faces a.b", "vertex.faces vertex.a.b"),
    ],
)
def test_groups_are_what_a_view_can_take_in(snug, read, tmp_path, declarations, names):
    rows = RANDOM.normal(size=(3, 7)).astype(np.float32)
    assert (
        list(read(ply("big", {"vertex": declared(declarations, "float", rows)}))) == names.split()
    )
    snug("convert", "in.ply", "out.ply")
    header, body = (tmp_path / "out.ply").read_bytes().split(b"end_header\n")
    written = [line.split()[2] for line in header.decode().splitlines()[3:]]
    assert sorted(written) == sorted(declarations.split())
    order = [declarations.split().index(name) for name in written]
    assert body == rows[:, order].tobytes()


def test_a_dot_in_a_name_does_not_make_another_element(snug, read, tmp_path):
    assert list(read(ply("little", {"a.b": {"int c.d": [1]}}))) == ["a_b.c.d"]
    snug("convert", "in.ply", "out.ply")
    assert (tmp_path / "out.ply").read_bytes() == ply("little", {"a_b": {"int c.d": [1]}})


def test_other_lists_and_spellings_come_back(snug, tmp_path):
    elements = {
        "vertex": {
            "list uchar float normal": NORMAL,
            "list int uchar long": np.ones((7, 300), int),
        },
        "face": {"list uchar uint vertex_index": FACES, "list uchar float texcoord": NORMAL[:5]},
    }
    (tmp_path / "in.ply").write_bytes(ply("little", elements))
    snug("convert", "in.ply", "out.ply")
    assert (tmp_path / "out.ply").read_bytes() == ply("little", elements)


@pytest.mark.parametrize("encoding", FORMATS)
def test_elements_may_be_empty(snug, read, tmp_path, encoding):
    empty = {
        "vertex": declared("x y z", "float", POSITION[:0]),
        "face": {"list uchar int vertex_indices": []},
    }
    contents = ply(encoding, empty)
    found = read(contents.replace(b"end_header", b"element camera 4\nend_header"))
    assert_same(found, {"position": POSITION[:0], "faces": FACES[:0]})
    snug("convert", "in.ply", "out.ply", "--ply-encoding", encoding)
    assert (tmp_path / "out.ply").read_bytes() == contents


def test_text_may_be_laid_out_freely(read):
    plain = ply("ascii", mesh())
    expected = read(plain)
    for contents in (
        plain.replace(b"\n", b" \r\n\r\n"),
        plain.replace(b"\n", b"\r").replace(b" ", b"\t "),
        b"\xef\xbb\xbf" + plain.rstrip().replace(b"float", b"float32").replace(b"uchar", b"uint8"),
    ):
        assert_same(read(contents), expected)
    header, body = ply("big", mesh()).split(b"end_header\n")
    assert_same(read(header.replace(b"\n", b"\r\n") + b"end_header\r\n" + body + b"\n"), expected)


def test_floats_survive_text_and_nan_payloads_survive_bytes(snug, read, tmp_path):
    singles = RANDOM.integers(0, 2**32, 3000, np.uint32).view(np.float32)
    singles[:4] = [np.inf, -np.inf, -0.0, 1e-45]
    singles.view(np.uint32)[4] = 0xFF900001  # a colour, as some programs pack one in a float
    np.savez(tmp_path / "in.npz", single=singles, double=RANDOM.normal(size=3000) ** 9)
    snug("convert", "in.npz", "text.ply", "--ply-encoding", "ascii")
    assert_same(read((tmp_path / "text.ply").read_bytes()), dict(np.load(tmp_path / "in.npz")))
    snug("convert", "in.npz", "bytes.ply", "--ply-encoding", "big")
    assert read((tmp_path / "bytes.ply").read_bytes())["single"].tobytes() == singles.tobytes()


def test_short_numbers_round_as_long_ones_do(read):
    digits, powers = (
        RANDOM.integers(0, 10 ** RANDOM.integers(1, 17, 4000)),
        RANDOM.integers(-24, 23, 4000),
    )
    words = [f"{number}e{power}" for number, power in zip(digits, powers, strict=True)]
    header = "ply\nformat ascii 1.0\nelement vertex 4000\n" + "".join(
        f"property {each}\n" for each in ("double d", "float short", "float long")
    )
    lines = [f"{word} {word} {word.replace('e', '.' + '0' * 20 + 'e')}\n" for word in words]
    found = read((header + "end_header\n" + "".join(lines)).encode())
    assert found["d"].tolist() == list(map(float, words))
    np.testing.assert_array_equal(found["short"], found["long"])


def test_arrays_and_tables_become_meshes(snug, read, tmp_path):
    points = {"vertex": declared("x y z", "float", POSITION)}
    np.save(tmp_path / "points.npy", POSITION)
    np.savez(tmp_path / "mesh.npz", faces=FACES.astype(np.int64), vertices=POSITION)
    np.savetxt(tmp_path / "table.csv", POSITION, delimiter=",", header="a,b,c", comments="")
    for arguments, elements in {
        "points.npy": points,
        "mesh.npz": points | {"face": {"list uchar int vertex_indices": FACES}},
        "table.csv --type f32": {"vertex": declared("a b c", "float", POSITION)},
    }.items():
        snug("convert", *arguments.split(), "out.ply")
        assert (tmp_path / "out.ply").read_bytes() == ply("little", elements)

    many = RANDOM.normal(size=(200_000, 3))
    np.savez(
        tmp_path / "many.npz", position=many, feature=many[::-1], id=np.arange(200_000, dtype="i4")
    )
    snug("convert", "many.npz", "many.ply", "--type", "f32")
    found = read((tmp_path / "many.ply").read_bytes())
    many = many.astype(np.float32)
    assert_same(
        found, {"position": many, "feature": many[::-1], "id": np.arange(200_000, dtype="i4")}
    )


def test_a_cloud_of_positions_alone_is_one_tensor(snug, build_dir, tmp_path):
    (tmp_path / "in.ply").write_bytes(ply("big", {"vertex": declared("x y z", "float", POSITION)}))
    for command in "convert in.ply out.npy --type f64", "eval a a=in.ply -o out.npy":
        assert snug(*command.split()).stderr == ""
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), POSITION)
    search = [build_dir / "search_example", "in.ply", "out.npy"]
    assert b"query 6: row 6 at 0\n" in subprocess.check_output(search, cwd=tmp_path)


def test_a_conversion_takes_whole_groups(snug, tmp_path):
    (tmp_path / "in.ply").write_bytes(ply("little", mesh()))
    message = snug("convert", "in.ply", "out.ply", "--type", "f64", "--only", "position").stderr
    assert "converted 1 tensor to f64: position\n" in message
    assert [entries(snug, "out.ply")[name]["type"] for name in ("z", "nz")] == ["f64", "f32"]
    refusal = snug("convert", "in.ply", "out.ply", "--type", "f64", "--only", "x", status=1)
    assert "only a part of 'position'" in refusal.stderr


def test_comments_stay_comments(snug, tmp_path):
    (tmp_path / "in.ply").write_bytes(ply("little", mesh(), ["comment caf\xe9"]))
    snug("convert", "in.ply", "out.ply")
    assert (tmp_path / "out.ply").read_bytes() == (tmp_path / "in.ply").read_bytes()
    for path in "out.safetensors", "out.gguf":
        assert (
            "cannot hold 1 of"
            in snug(
                "convert",
                "in.ply",
                path,
                "--type",
                "f32",
                *(f"--only={name}" for name in ("color", "face.color", "edge.from")),
            ).stderr
        )

    header = {"__metadata__": {"ply.comment": "a\relement b 1\r\nend_header"}}
    text = json.dumps(header).encode()
    (tmp_path / "in.safetensors").write_bytes(struct.pack("<Q", len(text)) + text)
    snug("convert", "in.safetensors", "out.ply")
    remarks = ["comment a", "comment element b 1", "comment end_header"]
    assert (tmp_path / "out.ply").read_bytes() == ply("little", {}, remarks)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"x": np.zeros(2, "f2")}, "PLY cannot hold f16"),
        ({"x": np.zeros((2, 2, 2))}, "vectors and matrices"),
        ({"x": np.zeros(2), "y": np.zeros(3)}, "has 3 rows, but the element 'vertex' has 2"),
        ({"x": np.zeros(7), "position": POSITION}, "two properties are named 'vertex x'"),
        ({"a\nend_header": np.zeros(2)}, "cannot be a name in PLY"),
        ({"a b.c": np.zeros(2)}, "cannot be a name in PLY"),
        ({"faces": FACES.ravel()}, "come with 'faces.lengths'"),
        ({"faces": FACES.ravel(), "faces.lengths": [3, 3]}, "do not add up"),
        ({"faces": FACES.ravel(), "faces.lengths": [16, -1]}, "do not add up"),
        ({"faces": FACES.ravel(), "faces.lengths": [15.0]}, "vector of integers"),
        ({"faces": [[0, 1, 2**31]]}, "32 bits"),
    ],
)
def test_what_ply_cannot_hold_is_refused(snug, tmp_path, members, message):
    np.savez(tmp_path / "in.npz", **members)
    assert message in snug("convert", "in.npz", "out.ply", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.npz"]


def test_misuse_of_the_encoding(snug):
    assert (
        "ends in .ply"
        in snug("convert", "a.ply", "b.npz", "--ply-encoding", "big", status=2).stderr
    )
    assert (
        "little, big or ascii"
        in snug("convert", "a.ply", "b.ply", "--ply-encoding", "x", status=2).stderr
    )


@pytest.mark.parametrize(
    ("encoding", "old", "new", "message"),
    [
        ("little", "ply\n", "plx\n", "not a PLY file"),
        ("little", "format binary_little_endian 1.0\n", "", "has no format"),
        ("little", "little_endian", "middle_endian", "line 2: 'binary_middle_endian' is not"),
        ("little", " 1.0", " 2.0", "not version 1.0"),
        ("little", "vertex 7", "vertex -7", "line 3: '-7' is not a count"),
        ("little", "vertex 7", "vertex 7 8", "'8' is not expected"),
        ("little", "vertex 7", f"vertex {2**63}", "is not a count"),
        ("little", "vertex 7", f"vertex {2**62}", "truncated data: the header claims"),
        ("little", "face 5", f"face {2**62}", "each of at least 7 bytes"),
        ("little", "edge 2", "edge 1", "too much data: 6 bytes"),
        ("little", "uchar int", "int int", "truncated data, in 'face' 0 of 5"),
        ("little", "edge 2", "face 2", "two elements are named 'face'"),
        ("little", "float y", "float x", "two properties are named 'x'"),
        ("little", "float y", "real y", "'real' is not a PLY type"),
        ("little", "float y", "float", "a name is missing"),
        ("little", "float y", "float " + "y" * 128, "limit of 127 bytes"),
        ("little", "list uchar", "list float", "must be an integer"),
        ("little", "element vertex 7\n", "", "before any element"),
        ("little", "end_header\n", "", "before end_header"),
        ("ascii", "end_header\n", "", "is not a format, comment"),
        ("ascii", "edge 2", f"edge {2**62}", "records of 'edge', but there are 2"),
        ("ascii", "edge 2", "edge 1", "line 38: too much data"),
        ("ascii", "vertex 7", "vertex 6", "line 31: property 'vertex_indices' of 'face'"),
        ("ascii", "property short to\n", "", "more numbers than the header gives"),
        ("ascii", "4294967295 2", "4294967295", "property 'to' of 'edge': the line ends"),
        ("ascii", "4294967295", "4294967296", "4294967296 does not fit u32"),
        ("ascii", "4294967295", "-1", "-1 does not fit u32"),
        ("ascii", "-32768", "-32769", "does not fit i16"),
        ("ascii", "-32768", "1.5", "does not fit i16"),
        ("ascii", " 6.1 ", " 6,100 ", "'6,100' is not a number"),
        ("ascii", " 6.1 ", " NA ", "'NA' is not a number"),
        ("ascii", " 6.1 ", " 1e999 ", "does not fit f64"),
    ],
)
def test_a_file_that_lies_is_refused(snug, tmp_path, encoding, old, new, message):
    contents = ply(encoding, mesh())
    assert old.encode() in contents
    (tmp_path / "in.ply").write_bytes(contents.replace(old.encode(), new.encode(), 1))
    assert message in snug("info", "in.ply", status=1).stderr


@pytest.mark.parametrize(
    ("line", "count", "message"),
    [
        ("comment {}" + "." * 2**20, 17, "limit of 16 MiB"),
        ("element e{} 0", 1025, "limit of 1024 elements"),
        ("property char p{}", 65537, "limit of 65536 properties"),
    ],
    ids=["bytes", "elements", "properties"],
)
def test_a_header_has_limits(snug, tmp_path, line, count, message):
    lines = ["ply", "format ascii 1.0", "element vertex 0", *map(line.format, range(count))]
    (tmp_path / "in.ply").write_text("\n".join([*lines, "end_header"]))
    assert message in snug("info", "in.ply", status=1).stderr


def test_a_mesh_is_searched_by_its_positions(snug, tmp_path):
    (tmp_path / "in.ply").write_bytes(ply("big", mesh()))
    nearest = np.linalg.norm(POSITION[:, None] - POSITION, axis=2).argsort()[:, :3]
    for word in "in.ply:position", "in.ply":
        snug("knn", word, word, "-k", 3, "-o", "out.npz")
        np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["index"], nearest)


@pytest.mark.skipif(not SAMPLES.exists(), reason="the shared samples are absent")
def test_real_meshes(snug, read, tmp_path):
    snug("convert", SAMPLES / "cycloidal_binary.ply", "out.ply")
    assert (tmp_path / "out.ply").read_bytes() == (SAMPLES / "cycloidal_binary.ply").read_bytes()

    bunny = SAMPLES / "bunny_ascii.ply"
    found = read(bunny.read_bytes())
    vertices = np.loadtxt(bunny, np.float32, skiprows=12, max_rows=8171)
    np.testing.assert_array_equal(found["position"], vertices[:, :3])
    np.testing.assert_array_equal(found["faces"], np.loadtxt(bunny, skiprows=12 + 8171)[:, 1:])
