"""The work of rl-learn, rl-eval, pim-qlearn, partition-graph and snn-run."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import StrPath, choice, options
from ._design import Design

Rule = Literal["random", "wires", "anchor", "masks", "reward"]
Setting = str | float | bool


class Partition(NamedTuple):
    blocks: NDArray[np.int32]  # By vertex.
    cut: int
    km1: int


class Spikes(NamedTuple):
    """Sorted by time and sender. Senders count from 1, as in NEST."""

    senders: NDArray[np.uint32]
    times_ms: NDArray[np.float64]


def _flags(settings: Mapping[str, Setting]) -> list[tuple[str, str]]:
    return [(name.replace("_", "-"), str(value)) for name, value in settings.items()]


def learn(
    designs: Design | Sequence[Design],
    root_dir: StrPath,
    *,
    seed: int = 111,
    time_limit: float | None = None,
    init_policy: StrPath | None = None,
    pretrained: bool = False,
    threads: int | None = None,
    **settings: Setting,
) -> dict[str, Any]:
    """Does rl-learn, with any settings of wireloom-rl(7), and returns its report's figures."""
    every = [designs] if isinstance(designs, Design) else list(designs)
    if not every:
        raise _core.UsageError("give at least one design")
    if pretrained and init_policy is not None:
        raise _core.UsageError("give either init_policy or pretrained")
    given = options(
        root=os.fspath(root_dir),
        seed=seed,
        time_limit=time_limit,
        init_policy=None if init_policy is None else os.fspath(init_policy),
        pretrained=pretrained,
        threads=threads,
        settings=_flags(settings),
    )
    return dict(json.loads(_core.learn([one._present() for one in every], given)))


def evaluate(
    design: Design,
    policy_file: StrPath | None = None,
    *,
    rule: Rule | None = None,
    samples: int | None = None,
    passes: int | None = None,
    seed: int = 111,
    threads: int | None = None,
    **settings: Setting,
) -> Design:
    """Does rl-eval: places by a policy file, by a greedy rule, or else by the shipped policy."""
    rules = ("random", "wires", "anchor", "masks", "reward")
    given = options(
        policy=None if policy_file is None else os.fspath(policy_file),
        rule=None if rule is None else choice("rule", rule, rules),
        samples=samples,
        passes=passes,
        seed=seed,
        threads=threads,
        settings=_flags(settings),
    )
    return design._derived(_core.evaluate(design._present(), given))


def qlearn(
    logs: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    algorithm: Literal["q-learning", "sarsa", "certainty-equivalence", "safe"] = "safe",
    gamma: float | None = None,
    episodes: int | None = None,
    held_out: StrPath | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Does pim-qlearn: writes the Q-table of the logs, and returns its report's figures."""
    algorithms = ("q-learning", "sarsa", "certainty-equivalence", "safe")
    paths = [logs] if isinstance(logs, str | os.PathLike) else list(logs)
    if not paths:
        raise _core.UsageError("give at least one log")
    if episodes is not None and algorithm not in algorithms[:2]:
        raise _core.UsageError("episodes are for q-learning and sarsa")
    written = {
        os.path.realpath(path) for path in (output, held_out) if path is not None
    }
    for path in paths:
        if os.path.realpath(path) in written:
            raise _core.UsageError(
                f"{path}: this log would be lost; choose another output"
            )
    given = options(
        logs=[os.fspath(path) for path in paths],
        output=os.fspath(output),
        algorithm=choice("algorithm", algorithm, algorithms),
        gamma=gamma,
        episodes=episodes,
        held_out=None if held_out is None else os.fspath(held_out),
        seed=seed,
        threads=threads,
    )
    return dict(json.loads(_core.qlearn(given)))


def partition(
    graph: StrPath | Iterable[Iterable[int]],
    blocks: int = 2,
    *,
    vertex_weights: Iterable[int] | None = None,
    imbalance: float | None = None,
    preset: Literal["fast", "default", "best"] = "default",
    seed: int = 1,
    threads: int | None = None,
) -> Partition:
    """Does partition-graph, on a file or on nets whose vertices count from 0."""
    given = options(
        blocks=blocks,
        imbalance=imbalance,
        preset=choice("preset", preset, ("fast", "default", "best")),
        seed=seed,
        threads=threads,
    )
    if isinstance(graph, str | os.PathLike):
        if vertex_weights is not None:
            raise _core.UsageError("a file has its own vertex weights")
        return Partition(*_core.partition_file(os.fspath(graph), given))
    nets = [list(net) for net in graph]
    if vertex_weights is None:
        vertex_weights = [1] * (1 + max((max(net) for net in nets if net), default=-1))
    return Partition(*_core.partition_nets(list(vertex_weights), nets, given))


def simulate(
    network: StrPath,
    duration: float | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Spikes:
    """Does snn-run for `duration` milliseconds. `set` changes values of the network by path."""
    settings = [f"{path}={json.dumps(value)}" for path, value in (set or {}).items()]
    given = options(duration=duration, settings=settings, seed=seed, threads=threads)
    return Spikes(*_core.simulate(os.fspath(network), given))
