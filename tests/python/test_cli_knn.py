"""snug knn, against NumPy."""

import numpy as np
import pytest
from safetensors.numpy import load_file

RANDOM = np.random.default_rng(3)
ROWS = RANDOM.integers(0, 256, (90, 4, 5), np.uint8)
QUERIES = RANDOM.integers(0, 256, (6, 4, 5), np.uint8)
MASK = RANDOM.random(len(ROWS)) < 0.5


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    arrays = {"rows": ROWS, "queries": QUERIES, "head": ROWS[:31], "tail": ROWS[31:], "mask": MASK}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)


@pytest.fixture
def knn(snug):
    """Runs a search and returns its lines as (query, rank, index, distance)."""

    def run(arguments, warning=""):
        result = snug("knn", *arguments.split())
        header, *lines = result.stdout.splitlines()
        assert header == "query\trank\tindex\tdistance"
        assert warning in result.stderr if warning else result.stderr == ""
        cells = (line.split("\t") for line in lines)
        return [(int(query), int(rank), int(row), float(far)) for query, rank, row, far in cells]

    return run


def distances(metric, rows=ROWS, queries=QUERIES):
    a = queries.reshape(len(queries), 1, -1).astype(np.int64)
    b = rows.reshape(1, len(rows), -1).astype(np.int64)
    norms = np.linalg.norm(a, axis=2) * np.linalg.norm(b, axis=2)
    return {
        "l2": np.sqrt(((a - b) ** 2).sum(2)),
        "sqeuclidean": ((a - b) ** 2).sum(2),
        "l1": abs(a - b).sum(2),
        "dot": (a * b).sum(2),
        "cosine": 1 - (a * b).sum(2) / norms,
        "hamming": np.bitwise_count(a ^ b).sum(2),
    }[metric]


def lines(matrix, k=None, allowed=True, sign=1):
    """What knn should print, from every distance and from which pairs count."""
    allowed = np.broadcast_to(allowed, matrix.shape)
    result = []
    for query, values in enumerate(matrix.astype(np.float64)):
        order = np.argsort(sign * values, kind="stable")
        nearest = order[allowed[query, order]][:k]
        result += [(query, rank, row, values[row]) for rank, row in enumerate(nearest)]
    return result


def shortlist(matrix, count):
    """Which pairs are among each query's nearest."""
    return np.argsort(np.argsort(matrix, kind="stable")) < count


@pytest.mark.parametrize("metric", ["l2", "sqeuclidean", "l1", "dot", "hamming"])
def test_metrics_print_exact_distances(knn, metric):
    expected = lines(distances(metric), 7, sign=-1 if metric == "dot" else 1)
    assert knn(f"rows.npy queries.npy -k 7 --metric {metric}") == expected


def test_cosine(knn):
    found = knn("rows.npy queries.npy -k 7 --metric cosine")
    np.testing.assert_allclose(found, lines(distances("cosine"), 7), atol=1e-14, rtol=0)


def test_digits_are_short_and_read_back(snug, tmp_path):
    values = [0, 1e-300, 0.1, 0.1 + 0.2, 1 / 3, 232610, 2.0**53, 1e22]
    np.save(tmp_path / "a.npy", np.array(values)[:, None])
    np.save(tmp_path / "origin.npy", [0.0])
    output = snug("knn", "a.npy", "origin.npy", "-k", 8, "--metric", "l1").stdout
    printed = [line.split("\t")[3] for line in output.splitlines()[1:]]
    assert printed == [repr(value).removesuffix(".0") for value in values]


def test_shards_of_different_types_under_a_mask(knn, tmp_path):
    np.save(tmp_path / "tail.npy", ROWS[31:].reshape(-1, 20).astype(np.float32))
    found = knn("head.npy tail.npy queries.npy -k 5 --mask mask.npy --threads 3 --device auto")
    assert found == lines(distances("l2"), 5, MASK)


@pytest.mark.parametrize("rerank", ["", "--rerank rows.npy"])
def test_a_huge_k_prints_every_allowed_row(knn, rerank):
    found = knn(f"rows.npy queries.npy -k {2**63 - 1} --mask mask.npy {rerank}")
    assert found == lines(distances("l2"), allowed=MASK)


def test_no_rows_or_no_queries(knn, tmp_path):
    np.save(tmp_path / "none.npy", ROWS[:0])
    for options in "-k 3", "--radius 9":
        warning = "6 of 6 queries got no neighbours" if "-k" in options else ""
        assert knn(f"none.npy queries.npy {options}", warning) == []
        assert knn(f"rows.npy none.npy {options}") == []
    assert knn("none.npy queries.npy -k 3 --rerank none.npy", "got no neighbours") == []
    assert knn("rows.npy none.npy -k 3 --rerank rows.npy") == []


@pytest.mark.parametrize("rerank", [[], ["--rerank", "rows.npy"]])
@pytest.mark.parametrize(("output", "load"), [("o.npz", np.load), ("o.safetensors", load_file)])
def test_an_output_file_is_padded(snug, tmp_path, output, load, rerank):
    assert snug("knn", "rows.npy", "queries.npy", "-k", 93, "-o", output, *rerank).stdout == ""
    found = load(tmp_path / output)
    assert sorted(found) == ["distance", "index"]
    assert (found["index"].dtype, found["distance"].dtype) == (np.int64, np.float64)
    matrix, padding = distances("l2"), ((0, 0), (0, 3))
    order = np.argsort(matrix, kind="stable")
    assert np.array_equal(found["index"], np.pad(order, padding, constant_values=-1))
    assert np.array_equal(
        found["distance"], np.pad(np.sort(matrix), padding, constant_values=np.inf)
    )


def test_radius_is_inclusive(snug, knn, tmp_path):
    matrix = distances("l1")
    radius = np.sort(matrix, axis=None)[8]
    expected = lines(matrix, allowed=matrix <= radius)
    arguments = f"rows.npy queries.npy --metric l1 --radius {radius}"
    assert knn(arguments) == expected

    snug("knn", *arguments.split(), "-o", "out.npz")
    found = np.load(tmp_path / "out.npz")
    assert found["start"].tolist() == [0, *np.cumsum((matrix <= radius).sum(1))]
    assert list(zip(found["index"], found["distance"], strict=True)) == [e[2:] for e in expected]


@pytest.mark.parametrize(
    ("options", "k", "candidates"), [("--candidates 6", 5, 6), ("", 2, 32), ("", 9, 36)]
)
def test_rerank_rescores_only_the_candidates(knn, tmp_path, options, k, candidates):
    unrelated = ROWS[::-1]  # so that any other number of candidates gives another answer
    np.save(tmp_path / "base.npy", unrelated)
    found = knn(f"base.npy queries.npy -k {k} --rerank head.npy --rerank tail.npy {options}")
    assert found == lines(distances("l2"), k, shortlist(distances("l2", unrelated), candidates))


def test_hamming_reranked_by_l2(snug, knn):
    for name in "rows", "queries":
        snug("convert", f"{name}.npy", f"{name}.safetensors", "--threshold", 127)
    found = knn(
        "rows.safetensors queries.safetensors -k 4 --metric hamming --candidates 10"
        " --rerank rows.npy --rerank-queries queries.npy --rerank-metric l2"
    )
    candidates = shortlist(distances("hamming", ROWS > 127, QUERIES > 127), 10)
    assert found == lines(distances("l2"), 4, candidates)


def test_a_vector_is_one_query(knn, tmp_path):
    np.save(tmp_path / "one.npy", QUERIES[0].ravel())
    assert knn("rows.npy one.npy -k 3 --rerank rows.npy") == lines(distances("l2")[:1], 3)


@pytest.mark.parametrize(
    ("arguments", "messages"),
    [
        ("rows.npy narrow.npy", ["20", "19"]),
        ("rows.npy narrow.npy queries.npy", ["narrow.npy", "20", "19"]),
        ("head.npy queries.npy --mask mask.npy", ["mask", "31", "90"]),
        ("rows.npy queries.npy --rerank head.npy", ["--rerank has 31 rows, but BASE has 90"]),
        ("rows.npy queries.npy --rerank narrow.npy", ["19 values", "--rerank-queries"]),
        ("rows.npy queries.npy --rerank rows.npy --rerank-queries head.npy", ["31 queries"]),
        ("narrow.npy narrow.npy --metric hamming", ["hamming"]),
        ("two.npz queries.npy", ["holds 2 tensors", "two.npz:a"]),
        ("rows.npy absent.npy", ["absent.npy", "No such file"]),
    ],
)
def test_bad_data_leaves_the_old_output(snug, tmp_path, arguments, messages):
    np.save(tmp_path / "narrow.npy", np.ones((90, 19)))
    np.savez(tmp_path / "two.npz", a=ROWS, b=ROWS)
    (tmp_path / "out.npz").write_text("old")
    errors = snug("knn", *arguments.split(), "-k", 2, "-o", "out.npz", status=1).stderr
    assert all(message in errors for message in messages), errors
    assert (tmp_path / "out.npz").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "either -k K or --radius R"),
        ("-k 1 --radius 1", 2, "either -k K or --radius R"),
        ("-k 0", 2, "not '0'"),
        ("-k -1", 2, "not '-1'"),
        ("-k 1.5", 2, "not '1.5'"),
        ("--radius near", 2, "needs a number"),
        ("--radius 1 --rerank c", 2, "cannot be combined"),
        ("-k 1 --metric l3", 2, "l3"),
        ("-k 1 --rerank c --rerank-metric l3", 2, "l3"),
        ("-k 1 --candidates 5", 2, "--candidates needs --rerank"),
        ("-k 1 --rerank-queries c", 2, "--rerank-queries needs --rerank"),
        ("-k 1 --rerank-metric l1", 2, "--rerank-metric needs --rerank"),
        ("-k 6 --rerank c --candidates 5", 2, "at least K"),
        ("-k 1 -o out.npy", 2, "must end in .npz, .safetensors"),
        ("-k 1 -o nowhere/out.npz", 1, "cannot write nowhere/out.npz: No such file"),
    ],
)
def test_refusals_come_before_the_inputs_are_opened(snug, arguments, status, message):
    assert message in snug("knn", "a", "b", *arguments.split(), status=status).stderr


def test_structures(snug, knn):
    for structure in "auto", "scan", "tree":
        assert knn(f"rows.npy queries.npy -k 7 --structure {structure}") == lines(
            distances("l2"), 7
        )
    search = "knn", "rows.npy", "queries.npy", "-k", 7, "--metric", "dot", "--structure"
    assert "no tree serves dot" in snug(*search, "tree", status=1).stderr
    assert "auto, scan, tree or summary" in snug(*search, "heap", status=2).stderr


def test_distances_have_the_first_of_15_16_or_17_digits_that_reads_back(snug, tmp_path):
    random = np.random.default_rng(5)
    edges = np.r_[2.0 ** np.arange(-12, 50), 10.0 ** np.arange(-4, 16)]
    values = np.r_[
        10 ** random.uniform(-4, 15, 20_000) * random.choice([-1, 1], 20_000),
        *(random.uniform(0, 1000, 500).round(places) for places in range(16)),
        *(random.integers(1 << 52, 1 << 53, 500) / 2**shift for shift in range(3, 12)),
        *(np.nextafter(edges, toward) for toward in (0, edges, np.inf)),
    ]
    np.save(tmp_path / "values", values)
    np.save(tmp_path / "one", np.ones(1))
    printed = snug("knn", "one.npy", "values.npy", "-k", 1, "--metric", "dot").stdout
    for value, line in zip(values, printed.splitlines()[1:], strict=True):
        texts = [f"{value:.0f}", *(f"{value:.{digits}g}" for digits in (15, 16, 17))]
        assert line.split()[3] == next(text for text in texts if float(text) == value)
