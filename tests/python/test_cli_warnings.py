"""What the program says about mappings and missing values."""

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def genotypes(tmp_path):
    """Two variants of four samples, with one genotype missing."""
    (tmp_path / "p.fam").write_text("".join(f"f s{i} 0 0 1 -9\n" for i in range(4)))
    (tmp_path / "p.bim").write_text("1 rs1 0 1 A G\n1 rs2 0 2 A G\n")
    (tmp_path / "p.bed").write_bytes(bytes([0x6C, 0x1B, 1, 0b11100100, 0xFF]))


@pytest.mark.parametrize(
    ("arguments", "warnings"),
    [
        ("p.bed q.safetensors --metric hamming", 1),
        ("q.safetensors p.bed --metric hamming", 1),
        ("q.safetensors q.safetensors --metric hamming --rerank p.bed", 1),
        ("q.safetensors p.bed --rerank q.safetensors --rerank-metric hamming", 1),
        ("p.bed q.safetensors", 0),
    ],
)
def test_hamming_warns_of_mappings(snug, tmp_path, arguments, warnings):
    np.save(tmp_path / "q", np.ones((4, 2), np.uint8))
    snug("convert", "q.npy", "q.safetensors", "--type", "u2")
    messages = snug("knn", *arguments.split(), "-k", 1).stderr
    assert messages.count("p.bed has a mapping, but hamming compares stored codes") == warnings


@pytest.mark.parametrize(
    ("mask", "k", "warning"),
    [
        ([1, 1, 1], 2, "1 of 3 queries got fewer neighbours than 2, and 1 got none"),
        ([1, 1, 1], 9, "3 of 3 queries got fewer neighbours than 3, and 1 got none"),
        ([1, 0, 0], 2, "1 of 3 queries got fewer neighbours than 1, and 1 got none"),
        ([0, 0, 0], 2, "3 of 3 queries got no neighbours"),
    ],
)
def test_missing_neighbours_are_counted(snug, tmp_path, mask, k, warning):
    np.save(tmp_path / "a", [[1, 2], [3, 4], [5, np.nan]])
    np.save(tmp_path / "mask", mask)
    assert warning in snug("knn", "a.npy", "a.npy", "-k", k, "--mask", "mask.npy").stderr


def test_errors_in_printing_name_the_input(snug):
    messages = snug("convert", "p.bed", "--type", "u2", status=1).stderr
    assert "p.bed" in messages and ".snug-" not in messages
