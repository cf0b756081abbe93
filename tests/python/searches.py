"""Searches whose answers must not depend on how their rows are divided, and the files they read."""

import gzip

import numpy as np

ROWS = 101
POSE_METRICS = {
    "so3 so3-pseudo": "turns",
    "se3 se3-pseudo": "poses",
    "se2 se2-pseudo dubins-from dubins-to reeds-shepp torus torus-l1": "cars",
}
UNEVEN = "none.npy head.npy.gz none.npy one.npy middle.csv tail.bvecs"

# Keeps the ranks on this machine.
MPI_SETTINGS = {
    "pml": "ob1",
    "btl_tcp_if_include": "127.0.0.0/8",
    "oob_tcp_if_include": "127.0.0.0/8",
    "plm": "isolated",
    "ras": "^slurm,gridengine",
    "mpi_yield_when_idle": "1",
    "odls_base_sigkill_timeout": "0",
}
MPI_ENVIRONMENT = {
    **{f"OMPI_MCA_{name}": value for name, value in MPI_SETTINGS.items()},
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}

# Between them they take every option, and every kind of file and of result.
VARIED = [
    f"{UNEVEN} queries.npy -k 60 --metric dot --mask mask.npy",
    f"{UNEVEN} queries.npy --radius 3 --metric l1 --first 77 -o out.safetensors",
    "one.npy one.npy queries.npy -k 3 -o out.safetensors",
    "none.npy queries.npy -k 3",
    "holes.npy queries.npy -k 100 --metric cosine -o out.csv",
    "poses32.npy poses.npy poses.npy -k 4 --metric se3 --weight 0.5",
    "bits.safetensors probes.safetensors -k 5 --metric hamming --candidates 9 --mask mask.npy"
    " --rerank head.npy.gz --rerank one.npy --rerank middle.csv --rerank tail.bvecs"
    " --rerank-queries queries.npy --rerank-metric dot",
]
SEARCHES = [
    *VARIED,
    *(
        f"rows.npy queries.npy {goal} --metric {metric}"
        for metric in ["l2", "sqeuclidean", "l1", "dot", "cosine", "hamming"]
        for goal in ["-k 7", "--radius 3"]
    ),
    *(
        f"{name}.npy {name}.npy -k 3 --metric {metric}"
        for metrics, name in POSE_METRICS.items()
        for metric in metrics.split()
    ),
    "cars.npy cars.npy --radius 2 --metric torus --periods 6,6,inf --weights 1,2,3",
    "columns.npy queries.npy -k 5 --mask grid.npy --first 50",
    "scaled.safetensors queries.npy -k 5 --rerank rows.npy --first 90",
    f"rows.npy queries.npy -k {2**63 - 1} --rerank rows.npy",
    "rows.npy none.npy -k 2 -o out.safetensors",
    "rows.npy none.npy --radius 2",
]


def as_vecs(rows):
    lengths = np.full((len(rows), 1), rows.shape[1], np.int32)
    return np.hstack([lengths.view(np.uint8), rows.view(np.uint8)])


def write_inputs(folder, snug):
    """The values are few, so that most distances tie. `snug` runs the program in the folder."""
    random = np.random.default_rng(8)
    rows = random.integers(0, 3, (ROWS, 5), np.uint8)
    poses = np.tile(random.normal(size=(20, 7)), (2, 1))
    mask = random.random(ROWS) < 0.7
    arrays = {
        "rows": rows,
        "queries": random.integers(0, 3, (9, 5), np.uint8),
        "many": np.random.default_rng(9).integers(0, 4, (800, 5), np.uint8),
        "none": rows[:0],
        "one": rows[13:14],
        "holes": np.where(rows.sum(1, keepdims=True) == 5, np.nan, rows),
        "columns": np.asfortranarray(rows),
        "mask": mask,
        "grid": np.asfortranarray(mask[:, None]),
        "poses": poses,
        "poses32": poses[:3].astype(np.float32),
        "turns": poses[:, 3:],
        "cars": poses[:, :3],
    }
    for name, array in arrays.items():
        np.save(folder / name, array)
    with gzip.open(folder / "head.npy.gz", "wb") as file:
        np.save(file, rows[:13])
    np.savetxt(folder / "middle.csv", rows[14:30], "%d", ",")
    as_vecs(rows[30:]).tofile(folder / "tail.bvecs")
    snug("convert", "rows.npy", "bits.safetensors", "--threshold", 0)
    snug("convert", "queries.npy", "probes.safetensors", "--threshold", 0)
    snug("convert", "rows.npy", "scaled.safetensors", "--type", "u3", "--scale", "4x5")


def outputs(result, folder):
    """All that a run put out. Its files are removed."""
    files = {path.name: path.read_bytes() for path in folder.glob("out.*")}
    for name in files:
        (folder / name).unlink()
    return result.stdout, result.stderr, files
