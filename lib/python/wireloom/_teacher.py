"""The annealer's placements, as data to imitate."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from ._checks import StrPath, options
from ._core import InputError
from ._design import Design
from ._episodes import Episodes

_VERSION = 1


@dataclass(frozen=True)
class Demonstrations:
    """Expert placements, each with the episode that comes nearest to it."""

    positions: NDArray[np.float64]  # (n, macros, 2), as Design.costs takes them.
    orientations: NDArray[np.uint8]
    costs: NDArray[np.float64]
    actions: NDArray[np.int64]  # (n, turns), with -1 from a dead end on.
    action_costs: NDArray[np.float64]  # With the macros where the actions put them.
    order: NDArray[np.intp]  # By turn, the macro that it places.
    subdivision: int
    flips: bool

    def save(self, path: StrPath) -> None:
        """As .npz, with an array for each field. An older file stays until this one is whole."""
        with TemporaryDirectory(dir=Path(path).parent) as folder:
            whole = Path(folder) / "whole.npz"
            np.savez_compressed(whole, version=_VERSION, **vars(self))
            os.replace(whole, path)

    @staticmethod
    def load(path: StrPath) -> Demonstrations:
        with np.load(path) as file:
            arrays = {name: file[name] for name in file.files}
        if arrays.pop("version", None) != _VERSION:
            raise InputError(f"{path}: expected demonstrations of version {_VERSION}")
        arrays["subdivision"] = int(arrays["subdivision"])
        arrays["flips"] = bool(arrays["flips"])
        return Demonstrations(**arrays)


def demonstrate(
    design: Design,
    count: int,
    *,
    effort: float = 1.2,
    from_scratch: bool = False,
    subdivision: int = 8,
    flips: bool = True,
    order_seed: int | None = None,
    seed: int = 1,
    threads: int | None = None,
) -> Demonstrations:
    """Anneals `count` legal placements. Their actions suit an environment of the same keywords."""
    given = options(
        count=count,
        effort=effort,
        from_scratch=from_scratch,
        seed=seed,
        threads=threads,
    )
    episodes = Episodes(
        design,
        1,
        1,
        observe=(),
        reward="final",
        subdivision=subdivision,
        flips=flips,
        order_seed=order_seed,
    )
    cores, costs, taken, action_costs = zip(*episodes.core.demonstrate(given))
    experts = [design._derived(core) for core in cores]
    actions = np.full((count, len(episodes.order)), -1, np.int64)
    for row, own in zip(actions, taken):
        row[: len(own)] = own
    return Demonstrations(
        positions=np.stack([expert.positions for expert in experts]),
        orientations=np.stack([expert.orientations for expert in experts]),
        costs=np.array(costs),
        actions=actions,
        action_costs=np.array(action_costs),
        order=episodes.order,
        subdivision=subdivision,
        flips=flips,
    )
