"""The benchmarks of Digital Twin Brain's model, run through snn-serve and its client.

Usage: dtb_runs.py small | large VOXELS WEIGHTS | projection, with tests/snn/server on the path. Prints a row a line:
measure, unit, figure, target, peer and the peer's figure.

The peers are the tests' NumPy version, and DTB's PyTorch model if $WIRELOOM_DTB names a
checkout of github.com/DTB-consortium/Digital_twin_brain-open.
"""

from __future__ import annotations

import importlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import Server
from networks import PlainModel
from wireloom_dtb import BlockWrapper

SYNAPSES = 100
I_EXT, G_AMPA = 2, 10


def row(measure: str, unit: str, figure: float, *rest: object) -> None:
    print(measure, unit, figure, *rest, sep="\t", flush=True)


def export(neurons: int, voxels: int, weights: str, blocks: int = 2) -> None:
    shutil.rmtree("net", ignore_errors=True)
    command = f"snn-run --set neurons={neurons} --set voxels={voxels} --tables-out net"
    command += f" --blocks {blocks} --weight-type {weights}"
    example = Path(os.environ["TESTDATA"], "networks/dtb.json")
    subprocess.run([*command.split(), example], check=True)


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(brain: BlockWrapper, iterations: int, runs: int = 1) -> tuple[float, float]:
    """The slowdown ratio with the populations' counts streamed, and the rate in Hz."""
    counts: list[int] = []
    elapsed = seconds(
        lambda: counts.extend(f.sum() for (f,) in brain.run(iterations)), runs
    )
    return 1000 * elapsed / iterations, 1000 * float(
        np.mean(counts)
    ) / brain.total_neurons


def memory_bytes(server: Server, kind: str) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(re.findall(rf"{kind}:\s*(\d+)", status)[0])


def time_changes(brain: BlockWrapper, size: str) -> None:
    pairs = np.column_stack([brain.subblk_id, np.full(brain.total_subblks, G_AMPA)])
    of = f"{len(pairs)} populations of {size} neurons"

    def multiply() -> None:
        brain.mul_property_by_subblk(pairs, np.random.uniform(0.99, 1.01, len(pairs)))

    row(f"multiply, {of}", "ms", 1000 * seconds(multiply, 21), 10)
    draw = seconds(lambda: brain.gamma_property_by_subblk(pairs, 5, 2500), 3)
    row(f"gamma draw, {of}", "ms", 1000 * draw)
    row(f"multiply after a draw, {of}", "ms", 1000 * seconds(multiply, 21), 10)


def peers() -> Iterator[tuple[str, Callable[[], object]]]:
    plain = PlainModel([dict(np.load(path)) for path in sorted(Path("net").glob("*"))])
    for _ in range(20):  # Until it fires.
        plain.step()
    yield "plain NumPy", plain.step
    if "WIRELOOM_DTB" not in os.environ:
        return
    sys.path.append(os.path.join(os.environ["WIRELOOM_DTB"], "models"))
    torch = importlib.import_module("torch")
    places = [[plain.channel + k, plain.target, plain.source] for k in (0, 1)]
    size = (4, len(plain.v), len(plain.v))
    weights = torch.sparse_coo_tensor(
        np.hstack(places).astype(int), plain.weight.T.ravel().astype("f4"), size
    )
    properties = torch.from_numpy(plain.p.T.astype("f4"))
    model = importlib.import_module("block_new").block(
        properties, weights.coalesce(), i_mean=0, i_sigma=0
    )
    yield "DTB in PyTorch", lambda: model.run(False)


def small() -> None:
    server = Server(Path.cwd())
    for weights in ("uint8", "single"):
        export(100_000, 10, weights)
        brain = server.connect()
        run(brain, 200)
        slowdown, rate = run(brain, 1000, 5)
        row(f"100,000 neurons at {rate:.1f} Hz, {weights}", "slowdown", slowdown, 1)
    for name, step in peers():
        theirs = 1000 * seconds(step, 3)
        row("the same beside a peer", "slowdown", slowdown, theirs / 20, name, theirs)
    export(100_000, 500, "uint8")
    time_changes(server.connect(), "100,000")
    server.stop()


def large(voxels: str, weights: str) -> None:
    export(5_000_000, int(voxels), weights, 10)
    server = Server(Path.cwd())
    what = f"5 million neurons in {voxels} voxels, {weights}"
    start = time.perf_counter()
    brain = server.connect()
    row(f"{what}: load", "s", time.perf_counter() - start)
    loaded = memory_bytes(server, "VmRSS")
    run(brain, 60)
    slowdown, rate = run(brain, 30, 3)
    row(f"{what}, at {rate:.1f} Hz", "slowdown", slowdown, 50)
    for when, size in (("loaded", loaded), ("peak", memory_bytes(server, "VmHWM"))):
        each = size / brain.total_neurons / SYNAPSES
        row(f"{what}: the whole server, {when}", "bytes a synapse", each, 8)
    if brain.total_subblks == 1000:
        time_changes(brain, "5 million")
    server.stop()


def fit(name: str, causes: Any, effects: Any) -> Any:
    """Least squares of the relative errors, through the origin."""
    scaled = np.array(causes) / np.array(effects)[:, None]
    factors = np.linalg.lstsq(scaled, np.ones(len(scaled)), rcond=None)[0]
    error = np.abs(scaled @ factors - 1).max()
    row(f"model of {name}: largest error of {len(scaled)} runs", "%", 100 * error)
    return factors


def drive(brain: BlockWrapper, current: float) -> None:
    brain.assign_property_by_subblk([(p, I_EXT) for p in brain.subblk_id], current)
    run(brain, 60)


def projection() -> None:
    currents = (0.55, 0.7, 0.97)
    work, times = [], []
    server = Server(Path.cwd())
    for neurons in (2_000_000, 1_000_000):
        export(neurons, neurons // 10_000, "uint8", 4)
        brain = server.connect()
        for current in currents:
            drive(brain, current)
            slowdown, rate = run(brain, 30, 3)
            work.append([neurons, neurons * rate / 1000 * SYNAPSES])
            times.append(slowdown / 1000)
    server.stop()
    neuron_s, event_s = fit("time", work, times)
    row("fitted: a neuron's iteration", "ns", 1e9 * neuron_s)
    row("fitted: a synaptic event", "ns", 1e9 * event_s)

    crossings, sent = [], []
    for ranks in (2, 4):
        server = Server(Path.cwd(), ranks=ranks)
        brain = server.connect(allow_metric=True)
        # The example's excitatory voxel v reaches v - 1, v - 34 and v - 67, of 100.
        voxel = np.arange(100)
        reached = np.array([(voxel - k) % 100 * ranks // 100 for k in (0, 1, 34, 67)])
        others = np.array([len(set(column)) - 1 for column in reached.T])
        for current in currents:
            drive(brain, current)
            counts = np.mean([freq[::2] for (freq,) in brain.run(10)], axis=0)
            crossings.append([counts @ others])
            data, names = brain.last_time_stat()
            column = list(names).index("sending_byte_size_intra_node")
            sent.append(data[:, :, column].sum(axis=1).mean())
        server.stop()
    (spike_bytes,) = fit("traffic", crossings, sent)
    row("fitted: a spike to one other rank", "bytes", spike_bytes)

    each, link_bytes_s = 5e6, 10e9 / 8
    for rate in (7, 15, 30):
        spikes = each * rate / 1000
        traffic = (
            spikes * 30 * spike_bytes
        )  # At worst every far synapse is on another rank.
        time_s = each * neuron_s + spikes * SYNAPSES * event_s + traffic / link_bytes_s
        what = f"PROJECTION, 86 billion neurons on {86e9 / each:.0f} ranks, {rate} Hz"
        row(what, "slowdown", 1000 * time_s)
        row(f"{what}: sent by a rank", "MB an iteration", traffic / 1e6)


if __name__ == "__main__":
    jobs: dict[str, Callable[..., None]] = {
        "small": small,
        "large": large,
        "projection": projection,
    }
    jobs[sys.argv[1]](*sys.argv[2:])
