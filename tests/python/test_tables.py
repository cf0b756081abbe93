"""Tables as people save them, and as snug writes them."""

import csv
import gzip
import random
from decimal import Decimal

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

NA_BITS = 0x7FF80000000007A2
NA = np.array(NA_BITS, np.uint64).view(np.float64)[()]
CLEAN = [[1.5, -2, 1234.25], [4, 0.125, 6e-7]]


@pytest.fixture
def convert(snug, tmp_path):
    """Converts text or an array to the file `out`, and returns the program's result."""

    def run(source, out, *options, name="in.csv", status=0):
        if isinstance(source, np.ndarray):
            name = "in.npy"
            np.save(tmp_path / name, source)
        else:
            (tmp_path / name).write_bytes(source.encode() if isinstance(source, str) else source)
        return snug("convert", name, out, *options, status=status)

    return run


@pytest.fixture
def read(convert, tmp_path):
    def run(text, *options, **keywords):
        convert(text, "out.npy", *options, **keywords)
        return np.load(tmp_path / "out.npy")

    return run


@pytest.fixture
def write(convert, tmp_path):
    def run(source, *options, out="out.csv"):
        convert(source, out, *options)
        return (tmp_path / out).read_bytes().decode()

    return run


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    bits = f"u{actual.itemsize}"
    assert_array_equal(actual.view(bits), expected.view(bits))


# ---- Reading ----

FORMS = {
    "bare": "1.5,-2,1234.25\n4,0.125,6e-7\n",
    "no last newline": "1.5,-2,1234.25\n4,.125,6E-07",
    "header": "a,b,c\n1.5,-2,1234.25\n4,0.125,6e-7\n",
    "title": "Run 7, day 2\n\na,b,c\n1.5,-2,1234.25\n4,0.125,6e-7\n",
    "title alone": "Results of 2024\n1.5,-2,1234.25\n4,0.125,6e-7\n",
    "padded title": "Results,,\n,,\na,b,c\n1.5,-2,1234.25\n,,\n4,0.125,6e-7\n,,\n",
    "padded settings": "Year,2024,\nSite,north,\na,b,c\n1.5,-2,1234.25\n4,0.125,6e-7\n",
    "units": "a,b,c\n# m,s,kg\n1.5,-2,1234.25\n4,0.125,6e-7\n",
    "comments": '# "a; b\n1.5,-2,1234.25\n  # 7,8\n4,0.125,6e-7\n# end',
    "spreadsheet": "\ufeffsep=;\r\na;b;c\r\n1,5;-2;1.234,25\r\n\r\n4;0,125;6,00E-07\r\n",
    "carriage returns": "a,b,c\r1.5,-2,1234.25\r4,0.125,6e-7\r",
    "tabs": "my a\tmy b\tc, d\n1.5\t-2\t1,234.25\n4\t0.125\t6e-7\n",
    "tabs and decimal commas": "1,5\t-2\t1\u202f234,25\n4\t0,125\t6e-7\n",
    "aligned": "Run 7\n   a     b  c\n  1.5 \t-2   1234.25 \n  4    0.125\t6e-7\n",
    "spaces and decimal commas": "1,5 -2 1234,25\n4 0,125 6e-7\n",
    "bars": "1.5 | -2 | 1'234.25\n4 | 0.125 | 6e-7\n",
    "spaces after commas": "a, b, c\n+1.5, \u22122, 1234.25\u00a0\n4., 0.125, 6e-7\n",
    "quoted": '"a","b\n""b""","c"\n"1,5","-2","1234,25"\n"4"," 0,125 ","6e-7"\n',
    "trailing delimiters": "a,b,c\n1.5,-2,1234.25,\n4,0.125,6e-7,\n",
    "margins": ",a,b,c,,\n,1.5,-2,1234.25,,\n,4,0.125,6e-7,,\n",
    "labels": "name,a,b,c\nRun 1,1.5,-2,1234.25\n2024-01-02,4,0.125,6e-7\n",
    "labels alone": "Run 1\t1.5\t-2\t1234.25\nRun 2\t4\t0.125\t6e-7\n",
    "labels last": "a,b,c,kind\n1.5,-2,1234.25,cat\n4,0.125,6e-7,dog\n",
    "pandas": ",0,1,2\n0,1.5,-2,1234.25\n1,4,0.125,6e-7\n",
    "write.csv": '"","10","20","5"\n"1",1.5,-2,1234.25\n"2",4,0.125,6e-7\n',
    "write.table": '"a" "b" "c"\n"1" 1.5 -2 1234.25\n"2" 4 0.125 6e-7\n',
    "names with numbers": "mean,5%,95%\n1.5,-2,1234.25\n4,0.125,6e-7\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_result(read, form):
    assert_same_bits(read(FORMS[form]), np.array(CLEAN))


@pytest.mark.parametrize("top", ["Results, May, 2024\nx,y", "2024\nx,y", "A, B, C\nx,y"])
@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_title_may_look_like_a_row(write, top, delimiter):
    assert write(f"{top}\n1,2\n3,4\n".replace(",", delimiter)) == "x,y\n1,2\n3,4\n"


def test_row_names_may_all_be_empty(write):
    assert write('"a"\n"" 7\n') == '"",a\n"",7\n'


def test_forms_combine(read):
    chance = random.Random(1)
    for _ in range(100):
        delimiter, decimal = chance.choice([",.", ";.", ";,", "\t.", "\t,", " .", " ,", ",,"])
        quote = '"' if delimiter == decimal else chance.choice(["", '"'])
        shape = chance.randint(1, 5), chance.randint(2, 4)
        values = np.array([chance.randint(-9999, 9999) / 100 for _ in range(np.prod(shape))])
        rows = [[f"{x:.2f}".replace(".", decimal) for x in row] for row in values.reshape(shape)]
        if chance.random() < 0.5:
            rows.insert(0, [f"x{i}" for i in range(shape[1])])
        if chance.random() < 0.5:
            rows = [[f"row{i}", *row] for i, row in enumerate(rows)]
        lines = [delimiter.join(quote + cell + quote for cell in row) for row in rows]
        for extra in chance.sample(["", "# a, b; c", "  "], 2):
            lines.insert(chance.randint(0, len(lines)), extra)
        title = chance.choice([[], ["Results"]])
        text = chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n"]).join(title + lines)
        assert read(text).tolist() == values.reshape(shape).tolist(), text


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "A.CSV", "a.csv.gz"])
def test_names(read, name):
    text = FORMS["tabs"].encode()
    assert read(gzip.compress(text) if name.endswith("gz") else text, name=name).tolist() == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,c\n,NA,#N/A\n#N/A,null,1\n", [[NA, NA, NA], [NA, NA, 1]]),
        ("NA,NA\n1,nan\n-Inf,infinity\n", [[NA, NA], [1, np.nan], [-np.inf, np.inf]]),
        ("id,a,b\nx,,\ny,1,\n", [[NA, NA], [1, NA]]),
        ("x,NA,NA\ny,1,2\n", [[NA, NA], [1, 2]]),
        ('a\n1\n""\n\n-0\n', [[1], [NA], [-0.0]]),
    ],
)
def test_missing_cells_are_na_and_nan_is_not(read, text, expected):
    assert_same_bits(read(text), np.array(expected, np.float64))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9007199254740993;-9223372036854775808\n", np.array([[2**53 + 1, -(2**63)]])),
        ("1\n18446744073709551615\n", np.array([[1], [2**64 - 1]], np.uint64)),
        (
            "0.5\n9007199254740994\n18446744073709551616\n",
            np.array([[0.5], [2**53 + 2], [2.0**64]]),
        ),
        ("2.000\t1.234.567\n", np.array([[2000, 1234567]])),
        ("1.0\n2\n", np.array([[1.0], [2.0]])),
        ("a,b\nTRUE,false\n", np.array([[1, 0]])),
        ("a,b\n1,5\n", np.array([[1, 5]])),
        ('"1,234,567",8\n', np.array([[1234567, 8]])),
    ],
)
def test_the_type_holds_every_cell(read, text, expected):
    assert_same_bits(read(text), expected)


# The text, what the message must say, and what each way of settling it gives.
AMBIGUOUS = [
    (
        "a;b\n7;1,234\n",
        "line 2: '1,234'",
        {"--decimal ,": [[7, 1.234]], "--decimal .": [[7, 1234]]},
    ),
    ("7;1.234\n", "line 1: '1.234'", {"--decimal ,": [[7, 1234]], "--decimal .": [[7, 1.234]]}),
    ("1,5\n2,25\n", "'1,5'", {"--decimal ,": [[1.5], [2.25]], "--delimiter ,": [[1, 5], [2, 25]]}),
    ("a 40,15\n", "'a 40,15'", {"--decimal ,": [[40.15]], "--delimiter ,": [[15]]}),
    ("x\n2\n1,5\n", "line 3: '1,5'", {"--decimal ,": [[2], [1.5]]}),
    ("id,10,20\n1,2,3\n", "line 1 may be a header", {"--header": [[1, 2, 3]]}),
    (",7\n1,2\n", "first cell is empty", {"--header": [[2]], "--no-header": [[NA, 7], [1, 2]]}),
    ("0,1\n.5,2\n", "from 0", {"--header": [[0.5, 2]], "--no-header": [[0, 1], [0.5, 2]]}),
    ("id,x\nann,absent\nbo,1\n", "line 2 has text for values", {"--header": [[1]]}),
    ("x,y\nERR,ERR\n4,5\n7,8\n", "line 2, column 1: 'ERR'", {"--header": [[4, 5], [7, 8]]}),
    ("x y\nERR ERR\n4 5\n", "line 2, column 1: 'ERR'", {"--header": [[4, 5]]}),
    ("x\nERR\n4\n", "line 2, column 1: 'ERR'", {"--header": [[4]]}),
    ("Results,2024\nx,y\n4,5\n", "if line 1 is the header", {"--header": [[4, 5]]}),
    ("land,2020,2021\nx,1,2\n", "years", {"--header": [[1, 2]]}),
    ("a,b,c\n1.5,2\n", "line 1 has 3 cells but line 2 has 2", {"--no-header": [[1.5, 2]]}),
    ("9007199254740993\nNA\n", "line 2 rules out", {"--as f64": [[2.0**53], [NA]]}),
    ("-1\n18446744073709551615\n", "would be rounded", {"--as f64": [[-1], [2.0**64]]}),
]


@pytest.mark.parametrize(("text", "words", "answers"), AMBIGUOUS)
def test_an_ambiguous_table_names_the_option_that_settles_it(convert, read, text, words, answers):
    message = convert(text, "out.npy", status=1).stderr
    assert words in message
    for option, expected in answers.items():
        assert option in message
        assert_array_equal(read(text, *option.split()), expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,c\r\n\r\n1,2,3\r\n4,5\r\n6,7,8", "line 4, which starts with '4', has 2 cells"),
        ("1,2\n3,4,5\n6,7,8\n", "line 1, which starts with '1', has 2 cells"),
        ("a,1\nb,2,3\nc,4,5\n", "line 1, which starts with 'a', has 2 cells"),
        ("1;2\n3;4;5\n6;7\n", "line 2, which starts with '3', has 3 cells"),
        ('"a\nb",c,d\n1,2,3\n4,five,6\n', "line 4, column 2: 'five' is not a number"),
        ("a,b\n1,2\nX,3\n4,5\n", "line 3, column 1: 'X' is not a number"),
        ("a,1\nb,oops\nc,3\n", "line 2, column 2: 'oops' is not a number"),
        ("a,b\n1,oops\n2,3\n", "line 2, column 2: 'oops' is not a number"),
        ("a,b\n$5,1\n$6,2\n", "line 2, column 1: '$5' is not a number"),
        ("a,b\n1,5 kg\n2,6 kg\n", "line 2, column 2: '5 kg' is not a number"),
        ("a,b\n1,2\n#DIV/0!,3\n", "line 3, column 1: '#DIV/0!'"),
        ("a,b\n1,2\n3,0x10\n", "'0x10' is not a number"),
        ("a,b\n1,2\n3,\x1b[2J\n", "'\\x1b[2J'"),
        ("1.5;2\n3;4,5\n", "line 2, column 2: '4,5' disagrees with line 1"),
        ("x,,\ny,1,2\nz,3,4\n", "line 1 may be a title or a row with no values"),
        ("1\n1e999\n", "line 2, column 1: '1e999' does not fit f64"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3 opens a quote"),
        ("1:2:3\n", "no row of numbers"),
        ("color,x,y\n#ff0000,1,2\nred,3,4\n", "line 2, column 1: '#ff0000' may start a comment"),
        ("color,x,y\n#ff0000,NA,NA\n", "line 2, column 1: '#ff0000' may start a comment"),
        ("#ff0000 1 2\nred 3 4\n", "line 1, column 1: '#ff0000' may start a comment"),
        ('1,2,3\n# a,"b\n# 4,5,6\n', "line 3, column 1: '# 4' may start a comment"),
        ("x,y\n<LOD,2\n<LOD,3\n1.5,4\n", "line 4, column 1: '1.5' is a number in a column"),
        ("ND;2\nNaT;3\n1,5;4\n", "line 3, column 1: '1,5' is a number in a column"),
        pytest.param("ND,1\n" * 1000 + "2,3\n" * 1001, "line 2001, column 1", id="late numbers"),
        pytest.param("1,ND\n" * 1000 + "2,1e-3\n", "line 1001, column 2", id="late fraction"),
        ("# nothing\n", "no row of numbers"),
        ("a,b\n1,2\n".encode("utf-16"), "line 1 is not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16-le"), "line 1 is not UTF-8"),
        ("a,b\nx,2\né,3\n".encode("latin-1"), "line 3 is not UTF-8"),
        pytest.param("1\n" + "2" * 70000, "limit of 65536 bytes", id="long cell"),
        pytest.param("1\n" + "2" * 1200, "line 2, column 1", id="long number"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(convert, tmp_path, text, words):
    assert words in convert(text, "out.npy", status=1).stderr
    assert not (tmp_path / "out.npy").exists()


@pytest.mark.parametrize("top", ["price\n", ""])
def test_a_space_may_set_off_thousands(convert, read, top):
    text = top + "1 234\n5 678\n"
    assert "'1 234' may be several columns" in convert(text, "out.npy", status=1).stderr
    assert read(text, "--delimiter", ";").tolist() == [[1234], [5678]]
    for two_columns in read(text, "--delimiter", " "), read("a b\n1 234\n5 678\n"):
        assert two_columns.tolist() == [[1, 234], [5, 678]]


def test_rows_far_down_still_count(convert, read):
    top = "1;2\n" * 3000
    assert read(top + "3;4,5\n")[-2:].tolist() == [[1, 2], [3, 4.5]]
    assert "line 3001" in convert(top + "3;4;5\n", "out.npy", status=1).stderr


def test_a_type_that_is_asked_for(read):
    assert_same_bits(read("-128;1e2;3.0\n", "--as", "i8"), np.array([[-128, 100, 3]], np.int8))
    # Just above a tie in f32, which rounding to f64 first would make exact.
    assert read("1.00000005960464477539062501\n", "--as", "f32")[0, 0] == 1 + 2.0**-23


@pytest.mark.parametrize(
    ("cell", "type"),
    [("128", "i8"), ("-1", "u4"), ("1.5", "i32"), ("NA", "u8"), ("2", "bool"), ("1e39", "f32")]
    + [("65520", "f16"), ("8", "e2m1"), ("NaN", "e2m1"), ("Inf", "e4m3fn"), ("1e20", "u64")],
)
def test_a_cell_must_fit_the_type_that_is_asked_for(convert, cell, type):
    message = convert(f"1\n{cell}\n", "out.csv", "--as", type, status=1).stderr
    assert f"line 2, column 1: '{cell}' does not fit {type}" in message


# ---- Writing ----


def floats_of(dtype):
    """Every f16; for wider types, random bits and each power of two with its neighbours."""
    info, bits = np.finfo(dtype), f"u{np.dtype(dtype).itemsize}"
    if info.bits == 16:
        values = np.arange(1 << 16, dtype=bits).view(dtype)
    else:
        powers = np.ldexp(dtype(1), np.arange(info.minexp - info.nmant, info.maxexp)).view(bits)
        noise = np.random.default_rng(1).integers(0, 1 << info.bits, 5000, bits)
        values = np.concatenate([noise, powers - 1, powers, powers + 1]).view(dtype)
    return values[~np.isnan(values)].reshape(-1, 1)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_have_the_shortest_digits_that_read_back(write, read, dtype):
    values = floats_of(dtype)
    text = write(values)
    for cell, value in zip(text.split(), values.flat, strict=True):
        whole = abs(float(value)) <= 2**24 and value == np.floor(value)
        assert Decimal(cell) == Decimal(float(value) if whole else str(value))
    assert_same_bits(read(text, "--as", f"f{8 * values.itemsize}"), values)
    assert_same_bits(np.loadtxt(text.split(), dtype, ndmin=2), values)


def test_f32_reads_back_by_way_of_f64_too(write):
    value = np.array([0x15AE43FD, 0x15AE43FE], np.uint32).view(np.float32)
    assert_same_bits(np.array([float(x) for x in write(value).split()], np.float32), value)


@pytest.mark.parametrize(
    ("type", "dtype"),
    [
        ("e2m1", ml_dtypes.float4_e2m1fn),
        ("e2m3", ml_dtypes.float6_e2m3fn),
        ("e3m2", ml_dtypes.float6_e3m2fn),
        ("e4m3fn", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e8m0", ml_dtypes.float8_e8m0fnu),
        ("bf16", ml_dtypes.bfloat16),
    ],
)
def test_every_narrow_float_reads_back(write, read, type, dtype):
    codes = np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype=f"u{np.dtype(dtype).itemsize}")
    values = codes.view(dtype).astype(np.float32)
    values = values[np.isfinite(values)].reshape(-1, 1)
    text = write(values, "--type", type)
    assert_same_bits(read(text, "--as", type, "--type", "f32"), values)


@pytest.mark.parametrize("how", ["--type q4_0", "--type u3 --scale row", "--type i4 --scale 7x5"])
def test_blocks_and_mappings_are_written_as_their_values(snug, convert, write, tmp_path, how):
    source = np.random.default_rng(1).normal(size=(750, 96)).astype(np.float32)
    convert(source, "packed.safetensors", *how.split())
    snug("convert", "packed.safetensors", "values.npy", "--type", "f32")
    written = np.loadtxt(write(source, *how.split()).splitlines(), np.float32, delimiter=",")
    assert_same_bits(written, np.load(tmp_path / "values.npy"))


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.array(0.1, np.float32), "0.1\n"),
        (np.array([1e-5, 1e-4, 1e15, 1e16]), "1e-05\n0.0001\n1000000000000000.0\n1e+16\n"),
        (np.array([[NA, np.nan, -np.inf, -0.0]]), "NA,NaN,-Inf,-0.0\n"),
        (np.array([[-(2**63), 2**63 - 1]]), "-9223372036854775808, 9223372036854775807\n"),
        (np.array([2**64 - 1], np.uint64), "18446744073709551615\n"),
        (np.array([[True, False]]), "1, 0\n"),
        (np.arange(8, dtype=">i2").reshape(2, 2, 2).T, "0,4,2,6\n1,5,3,7\n"),
    ],
)
def test_the_text_of_a_tensor(write, array, text):
    assert write(array) == text
    assert write(text) == text
    assert write(array, out="out.tsv") == text.replace(" ", "").replace(",", "\t")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a;b\n1;2\n", "a,b\n1,2\n"),
        ("x;1\ny;2\n", "x,1\ny,2\n"),
        ("a b\nx 1 2\n", '"",a,b\nx,1,2\n'),
        ("a,kind\n1,größe\n", '"",a\ngröße,1\n'),
        (",0,1\n0,5,6\n1,7,8\n", '"","0","1"\n"0",5,6\n"1",7,8\n'),
        ('c,x\n"#ff0000",1\nred,2\n', '"",x\n"#ff0000",1\nred,2\n'),
        (",y\nND,2\nND,3\n1.5,4\n", '"",y\nND,2\nND,3\n"1.5",4\n'),
        ("X,2\nY,3\n1,4\n", 'X,2\nY,3\n"1",4\n'),
        ("a;b;c\n", "a,b,c\n"),
        ('"7","NA"\n5,6\n', '"7","NA"\n5,6\n'),
        ('n;"a,""b"""\n"#x y";1\n', '"","a,""b"""\n"#x y",1\n'),
    ],
)
def test_labels_are_kept(write, source, text):
    assert write(source) == text
    assert write(text) == text


@pytest.mark.parametrize("out", ["out.csv", "out.tsv"])
def test_labels_are_never_formulas_or_escapes(write, out):
    labels = {
        "=1+2": "'=1+2",
        " @SUM(A1)": "' @SUM(A1)",
        "+cmd|x": "'+cmd|x",
        "-a": "'-a",
        "-1": "-1",
        "a;=b": "a;=b",
        "\t=a": "\\x09=a",
        "\x1b]0;x\x07": "\\x1b]0;x\\x07",
        "a\n\x9bb": "a\\x0a\\xc2\\x9bb",
    }
    source = "".join(f',"{label}"' for label in ["x", *labels])[1:] + "\n"
    source += "".join(f'"{label}"' + ",1" * len(labels) + "\n" for label in labels)
    lines = write(source, "--header", out=out).splitlines()
    rows = list(csv.reader(lines, delimiter="," if out.endswith("csv") else "\t"))
    assert rows[0][1:] == [row[0] for row in rows[1:]] == list(labels.values())


@pytest.mark.parametrize("shape", [(3, 0), (0, 3), (0,)])
def test_an_empty_tensor_with_no_header_is_not_written(convert, tmp_path, shape):
    assert "could not be read back" in convert(np.ones(shape), "out.csv", status=1).stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("out", ["out.csv", "out.tsv"])
def test_a_header_alone_reads_back_with_no_rows(snug, tmp_path, out):
    np.savez(tmp_path / "none.npz", a=np.ones(0), b=np.ones(0))
    snug("convert", "none.npz", out)
    snug("convert", out, "out.npy")
    assert np.load(tmp_path / "out.npy").shape == (0, 2)


def test_vectors_of_one_length_are_columns(snug, tmp_path):
    np.savez(tmp_path / "two.npz", a=np.array([2**60, 1]), b=np.array([0.1, 2], np.float32))
    snug("convert", "two.npz", "out.csv")
    assert (tmp_path / "out.csv").read_text() == f"a,b\n{2**60},0.1\n1,2.0\n"
    np.savez(tmp_path / "two.npz", a=np.ones(2), b=np.ones(3))
    assert "'b' has shape [3]" in snug("convert", "two.npz", "out.csv", status=1).stderr


def test_an_empty_tensor_can_be_printed(snug, tmp_path):
    np.save(tmp_path / "none.npy", np.ones((3, 0)))
    assert snug("convert", "none.npy").stdout == ""
