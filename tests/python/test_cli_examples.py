"""The example programs."""

import gzip
import struct
import subprocess

import gguf
import numpy as np
import pytest
from manual.files import write_cohort
from safetensors.numpy import save_file


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def squared_distances(rows, queries):
    rows, queries = (each.reshape(len(each), -1).astype(np.int64) for each in (rows, queries))
    return ((queries[:, None] - rows) ** 2).sum(2)


def test_search_example(build_dir, tmp_path):
    np.save(tmp_path / "rows.npy", [[0, 0], [10, 0], [0, 10]])
    np.save(tmp_path / "queries.npy", [[13.0, 4.0], [0.0, 9.5]])
    result = run(build_dir / "search_example", tmp_path / "rows.npy", tmp_path / "queries.npy")
    assert result.returncode == 0
    assert result.stdout == "query 0: row 1 at 5\nquery 1: row 2 at 0.5\n"

    result = run(build_dir / "search_example", tmp_path / "rows.npy", tmp_path / "absent.npy")
    assert result.returncode == 1 and "absent.npy" in result.stderr


def test_relatedness_is_that_of_numpy(build_dir, tmp_path):
    genotypes = write_cohort(tmp_path, np.random.default_rng(2), samples=41)
    result = run(build_dir / "relatedness", tmp_path / "cohort.bed", tmp_path / "out.npy")
    p = np.nanmean(genotypes, axis=0) / 2
    usable = (np.isnan(genotypes).mean(axis=0) < 0.05) & (np.minimum(p, 1 - p) > 0.01)
    assert result.stdout == f"{usable.sum()} of 100 variants are usable\n", result.stderr
    z = np.nan_to_num((genotypes - 2 * p)[:, usable] / np.sqrt(2 * p * (1 - p))[usable])
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), z @ z.T / usable.sum(), atol=1e-5)

    result = run(build_dir / "relatedness", tmp_path / "out.npy", tmp_path / "again.npy")
    assert result.returncode == 1 and "does not hold genotypes" in result.stderr


@pytest.fixture
def demo(build_dir):
    if not (build_dir / "fashion_demo").exists():
        pytest.skip("fashion_demo was not built, since libpng is missing")
    return build_dir / "fashion_demo"


def write_dataset(folder, part, count, side=28):
    """Random images and labels, in Fashion-MNIST's files."""
    random = np.random.default_rng(count)
    images = random.integers(0, 256, (count, side, side), np.uint8)
    labels = random.integers(0, 3, count, np.uint8)
    for kind, array in ("images", images), ("labels", labels):
        header = struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape)
        path = folder / f"{part}-{kind}-idx{array.ndim}-ubyte.gz"
        path.write_bytes(gzip.compress(header + array.tobytes()))
    return images, labels


def test_demo_reports_what_numpy_finds(demo, tmp_path):
    rows, row_labels = write_dataset(tmp_path, "train", 200)
    queries, query_labels = write_dataset(tmp_path, "t10k", 30)
    result = run(demo, tmp_path, tmp_path / "out.png")
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")

    exact, means = squared_distances(rows, queries), rows.mean(axis=0)
    narrow = squared_distances(np.rint(rows / 17) * 17, queries)
    is_candidate = np.argsort(np.argsort(narrow, kind="stable")) < 14
    expected = {
        "8 bits": (rows.size, exact),
        "4 bits": (rows.size // 2 + 8, narrow),
        "4 bits, reranked": (rows.size // 2 + 8, np.where(is_candidate, exact, np.inf)),
        "1 bit": (rows.size // 8, squared_distances(rows > means, queries > means)),
    }
    printed = {line[:16].strip(): line[16:].split() for line in result.stdout.splitlines()}
    truth = np.argsort(exact, kind="stable")[:, :10]
    for name, (size, matrix) in expected.items():
        found = np.argsort(matrix, kind="stable")[:, :10]
        recall = (found[:, :, None] == truth[:, None]).sum() / truth.size
        right = (row_labels[found[:, 0]] == query_labels).sum()
        held, _, *scores = printed[name][:4]
        assert [held, *scores] == [str(size), f"{recall:.4f}", str(right)], name


def test_demo_refuses_other_data(demo, tmp_path):
    result = run(demo, tmp_path, tmp_path / "out.png")
    assert result.returncode == 1 and "train-" in result.stderr
    write_dataset(tmp_path, "train", 20, side=8)
    result = run(demo, tmp_path, tmp_path / "out.png")
    assert result.returncode == 1 and "not Fashion-MNIST" in result.stderr


WORDS = ["[CLS]", "##s", "cat", "dog", "red\x1b[2J", *(f"word{i}" for i in range(20))]


@pytest.fixture
def words_command(build_dir, tmp_path):
    """The command for a small model whose first five vectors are alike, and those vectors."""
    vectors = np.random.default_rng(3).normal(size=(len(WORDS), 64)).astype(np.float32)
    vectors[:5] += 2 * vectors[2]
    save_file({"embeddings.word_embeddings.weight": vectors}, tmp_path / "model.safetensors")
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS) + "\n")
    files = tmp_path / "model.safetensors", tmp_path / "vocab.txt"
    return [build_dir / "nearest_words", *files], vectors


def test_nearest_words_are_those_of_the_4_bit_vectors(words_command):
    command, vectors = words_command
    q4_0 = gguf.GGMLQuantizationType.Q4_0
    rounded = gguf.dequantize(gguf.quantize(vectors, q4_0), q4_0).astype(np.float64)
    rounded /= np.linalg.norm(rounded, axis=1, keepdims=True)
    similarity = rounded @ rounded[2]
    nearest = [row for row in np.argsort(-similarity) if row > 2][:8]
    expected = ", ".join(f"{WORDS[row]} {similarity[row]:.2f}" for row in nearest)

    typed = subprocess.run(command, input="Cat  zebra\n\n", capture_output=True, text=True)
    assert typed.returncode == 0, typed.stderr
    assert typed.stdout.splitlines() == [
        "25 vectors of 64 values: 6400 bytes as f32, 900 as q4_0",
        "cat: " + expected.replace("\x1b", "?"),
        "zebra: not in this model's vocabulary",
    ]
    assert run(*command, "Cat", "zebra").stdout == typed.stdout


@pytest.mark.parametrize("words", [WORDS[:-1], [*WORDS, "extra"]])
def test_nearest_words_refuses_another_vocabulary(words_command, tmp_path, words):
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    result = run(*words_command[0], "cat")
    assert result.returncode == 1 and "not one word for each of 25" in result.stderr
