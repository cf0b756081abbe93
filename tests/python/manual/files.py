"""Small seeded files, under the names that the manual's samples use."""

import gzip
import shutil
import struct

import gguf
import numpy as np
from poses import random_poses, trajectory
from safetensors.numpy import save_file

from manual.pages import ROOT

WIDTH = 768  # of every row that is searched or multiplied


def write_vectors(folder, random):
    for name in "base", "queries", "a", "part0", "part1", "inputs", "x":
        np.save(folder / f"{name}.npy", random.normal(size=(20, WIDTH)).astype("f4"))
    np.save(folder / "state.npy", random.normal(size=WIDTH).astype("f4"))
    np.save(folder / "angles.npy", random.normal(size=(20, 3)))
    rows = random.normal(size=(20, WIDTH))
    rows.astype("<f2").tofile(folder / "base.bin")
    lengths = np.full((20, 1), WIDTH, "<i4")
    np.hstack([lengths, rows.astype("<f4").view("<i4")]).tofile(folder / "base.fvecs")


def write_images(folder, random):
    images = random.integers(0, 256, (50, 24, 32), np.uint8)
    header = struct.pack(">4B3I", 0, 0, 8, 3, *images.shape)
    (folder / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(header + images.tobytes()))
    np.save(folder / "train.npy", images.reshape(-1, WIDTH))
    np.save(folder / "test.npy", random.integers(0, 256, (5, WIDTH), np.uint8))
    np.savez(folder / "data.npz", images=images, weights=random.normal(size=(20, 3)))


def write_models(folder, random):
    def weights(*shape):
        return random.normal(0, 0.05, shape).astype("f4")

    layers = {"embed.weight": weights(50, WIDTH), "layer.0.weight": weights(32, WIDTH)}
    layers |= {"layer.0.bias": weights(32), "output.weight": weights(50, WIDTH)}
    save_file(layers, folder / "model.safetensors")

    writer, q8_0 = gguf.GGUFWriter(folder / "model.gguf", "llama"), gguf.GGMLQuantizationType.Q8_0
    writer.add_tensor("output_norm.weight", 1 + weights(WIDTH))
    for name in "token_embd.weight", "blk.0.ffn_up.weight", "output.weight":
        writer.add_tensor(name, gguf.quantize(weights(50, WIDTH), q8_0), raw_dtype=q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_cohort(folder, random, samples=40, variants=100):
    """Returns the genotypes of cohort.bed, with NaN for those that are missing."""
    counts = random.binomial(2, random.uniform(0, 0.5, variants), (samples, variants))
    missing = random.random(counts.shape) < random.uniform(0, 0.1, variants)
    codes = np.pad(np.where(missing, 1, np.array([3, 2, 0])[counts]).T, ((0, 0), (0, -samples % 4)))
    packed = (codes.reshape(variants, -1, 4) << [0, 2, 4, 6]).sum(2).astype(np.uint8)
    (folder / "cohort.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    (folder / "cohort.fam").write_text("".join(f"f s{i} 0 0 1 -9\n" for i in range(samples)))
    (folder / "cohort.bim").write_text("".join(f"1 rs{i} 0 {i} A G\n" for i in range(variants)))
    return np.where(missing, np.nan, counts)


def write_geometry(folder, random):
    for name in "tree", "goals", "arm", "targets", "probes":
        np.save(folder / f"{name}.npy", random.normal(size=(20, 3)))
    for seed, name in enumerate(["run.txt", "groundtruth.txt", "estimate.txt"]):
        (folder / name).write_text(trajectory("tum", random_poses(seed, 20)))
    (folder / "data.csv").write_text(trajectory("euroc", random_poses(3, 20)))
    random.normal(size=(20, 16)).astype("<f2").tofile(folder / "mesh.bin")

    vertices = random.normal(size=(8171, 4)).astype("<f4")
    faces = np.zeros(16301, "u1, (3,)<i4")
    faces["f0"], faces["f1"] = 3, random.integers(len(vertices), size=(len(faces), 3))
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {name}" for name in ("x", "y", "z", "confidence")]
    header += [
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    (folder / "scan.ply").write_bytes(
        "\n".join(header).encode() + vertices.tobytes() + faces.tobytes()
    )


def write_all(workshop):
    folder, random = workshop.folder, np.random.default_rng(1)
    for write in write_vectors, write_images, write_models, write_cohort, write_geometry:
        write(folder, random)
    (folder / "scores.csv").write_text("Spring scores\nname;x;y\nann;1,5;-2\nbo;NA;1.234,25\n")
    shutil.copy(ROOT / "examples/search.c", folder / "app.c")
    for arguments in [
        "train.npy small.safetensors --type u4 --scale row",
        "train.npy train-u4.safetensors --type u4 --scale tensor",
        "train.npy train-u1.safetensors --threshold 95",
        "test.npy test-u1.safetensors --threshold 95",
    ]:
        workshop.run("snug", "convert", *arguments.split())
