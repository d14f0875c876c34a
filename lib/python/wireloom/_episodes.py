"""What the single and the vector environment share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _core
from ._checks import choice, options, patterns, thread_count
from ._design import Design

Arrays = dict[str, NDArray[Any]]
Reward = Literal["steps", "final", "macro_wirelength"] | Callable[[Design], float]

_PARTS = ("position", "wire", "density", "features", "graph")
_REWARDS = ("steps", "final", "macro_wirelength")
_LARGEST_FEATURE = 16


@dataclass(frozen=True)
class Graph:
    """The part of Circuit Training's observation that never changes."""

    edges: NDArray[np.int64]  # Pairs of rows of the observation's "nodes".
    edge_weights: NDArray[np.float32]
    metadata: NDArray[np.float32]


class Episodes:
    """Some episodes side by side. Its keywords are those of both environments."""

    def __init__(
        self,
        design: Design,
        count: int,
        threads: int | None,
        *,
        observe: str | Sequence[str] = ("position", "wire", "density"),
        reward: Reward = "steps",
        dead_end_reward: float = -4,
        subdivision: int = 1,
        flips: bool = False,
        order_seed: int | None = None,
    ) -> None:
        if not isinstance(design, Design):
            raise TypeError(f"design must come from wireloom.load(), not be {design!r}")
        self._design = design
        self._parts = patterns(observe)
        for part in self._parts:
            choice("observe", part, _PARTS)
        self._own_reward = reward if callable(reward) else None
        given = options(
            reward=len(_REWARDS)
            if callable(reward)
            else choice("reward", reward, _REWARDS),
            dead_end_reward=dead_end_reward,
            subdivision=subdivision,
            flips=flips,
            shuffled=order_seed is not None,
            seed=order_seed,
            num_envs=count,
        )
        given |= {part: part in self._parts for part in _PARTS}
        self.core = _core.Episodes(
            design._present(), given, count, thread_count(threads)
        )

        layout = self.core.layout()
        self.order = np.searchsorted(design.netlist.macros, layout["order"])
        self.x: NDArray[np.float64] = layout["x"]
        self.y: NDArray[np.float64] = layout["y"]
        self.graph: Graph | None = None
        if "graph" in self._parts:
            self.graph = Graph(
                layout["edges"], layout["edge_weights"], layout["metadata"]
            )
            # After the last step there is no next macro, so the last one stays.
            order = layout["graph_order"].astype(np.int64)
            self._current_node = np.append(order, order[-1])

        self.last = self.core.reset(np.zeros(count, np.bool_))
        self.action_space = spaces.Discrete(self.last["mask"].shape[1])
        self.observation_space = spaces.Dict(
            {
                name: self._space(name, all[0])
                for name, all in self.observation().items()
            }
        )

    def reset(self, chosen: NDArray[np.bool_]) -> None:
        self.last = self.core.reset(chosen)

    def step(self, actions: NDArray[np.int64]) -> None:
        self.last = self.core.step(actions)
        if self._own_reward is not None:
            for index in np.flatnonzero(np.isfinite(self.last["cost"])):
                # NumPy alone would store None as NaN.
                reward = float(self._own_reward(self.design(int(index))))
                self.last["reward"][index] = reward

    def observation(self) -> Arrays:
        last = self.last
        # It comes as NumPy's longlong, which Gymnasium does not take for int64.
        parts = {"turn": last["turn"].view(np.int64)}
        if "position" in self._parts:
            # The images that a macro may take are the same at every position, and 0 is one.
            first = last["mask"][:, : len(self.y) * len(self.x)]
            maps = first.reshape(-1, len(self.y), len(self.x))
            parts["position"] = maps.astype(np.float32)
        for name in ("wire", "density", "features", "nodes"):
            if name in last:
                parts[name] = last[name]
        if self.graph is not None:
            parts["current_node"] = self._current_node[last["turn"]]
        return parts

    def design(self, index: int) -> Design:
        episode = range(len(self.last["turn"]))[index]
        return self._design._derived(self.core.design(episode))

    def _space(self, name: str, first: NDArray[Any]) -> spaces.Space[Any]:
        if name == "turn":
            return spaces.Discrete(len(self.order) + 1)
        if name == "current_node":
            return spaces.Discrete(self.last["nodes"].shape[1])
        if name == "features":  # Rounding may take one that is 0 just below it.
            return spaces.Box(-1, _LARGEST_FEATURE, first.shape, np.float32)
        # A fixed node may lie off the canvas.
        low, high = min(0, float(first.min())), max(1, float(first.max()))
        return spaces.Box(low, high, first.shape, np.float32)
