"""Gymnasium environments in which each step places one hard macro. See wireloom-python(7)."""

from __future__ import annotations

import operator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._core import UsageError
from ._design import Design
from ._episodes import Arrays, Episodes, Graph

Info = dict[str, Any]


class _Layout:
    """What both environments tell about their actions."""

    _episodes: Episodes

    @property
    def order(self) -> NDArray[np.intp]:
        """By turn, the row of Design.positions that it places."""
        return self._episodes.order

    @property
    def centres(self) -> NDArray[np.float64]:
        """Where each position of a map puts a macro's centre, as (rows, columns, 2)."""
        return np.stack(np.meshgrid(self._episodes.x, self._episodes.y), axis=-1)

    @property
    def graph(self) -> Graph | None:
        """None unless the graph is observed."""
        return self._episodes.graph


class MacroPlacementEnv(_Layout, gymnasium.Env[dict[str, Any], int]):
    """`keywords` are observe, reward, dead_end_reward, subdivision, flips and order_seed."""

    def __init__(
        self, design: Design, render_mode: None = None, **keywords: Any
    ) -> None:
        if render_mode is not None:
            raise UsageError(
                "there are no render modes; use env.unwrapped.design().draw()"
            )
        self._episodes = Episodes(design, 1, 1, **keywords)
        self.action_space: Any = self._episodes.action_space
        self.observation_space = self._episodes.observation_space

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Any], Info]:
        super().reset(seed=seed)
        self._episodes.reset(np.ones(1, np.bool_))
        return self._observation(), {"action_mask": self.action_masks()}

    def step(self, action: int) -> tuple[dict[str, Any], float, bool, bool, Info]:
        """An illegal action becomes the nearest legal one, which is info["action"]."""
        if self._episodes.last["over"][0]:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset()")
        self._episodes.step(np.array([operator.index(action)], np.int64))
        last = self._episodes.last
        over = bool(last["over"][0])
        info = {"action_mask": self.action_masks(), "action": int(last["action"][0])}
        if over:
            cost = float(last["cost"][0])
            info["dead_end"] = bool(np.isnan(cost))
            if not info["dead_end"]:
                info["cost"] = cost
        return self._observation(), float(last["reward"][0]), over, False, info

    def action_masks(self) -> NDArray[np.int8]:
        """1 for each legal action. Stable-Baselines3's MaskablePPO asks by this name."""
        return np.asarray(self._episodes.last["mask"][0])

    def design(self) -> Design:
        """The placement so far, in which the macros whose turn has not come are unplaced."""
        return self._episodes.design(0)

    def _observation(self) -> dict[str, Any]:
        return {name: all[0] for name, all in self._episodes.observation().items()}


class MacroPlacementVectorEnv(_Layout, VectorEnv[Arrays, Any, NDArray[Any]]):
    """Steps all its episodes in one call. One that has ended begins again at the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        design: Design,
        num_envs: int = 1,
        threads: int | None = None,
        **keywords: Any,
    ) -> None:
        self._episodes = Episodes(design, num_envs, threads, **keywords)
        self.num_envs = num_envs
        self.single_action_space = self._episodes.action_space
        self.single_observation_space = self._episodes.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Arrays, Info]:
        super().reset(seed=seed)
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs))
        self._episodes.reset(np.ascontiguousarray(chosen, np.bool_))
        return self._episodes.observation(), self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Arrays, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        whole = np.asarray(actions).astype(np.int64, casting="same_kind", order="C")
        self._episodes.step(whole)
        last = self._episodes.last
        never = np.zeros(self.num_envs, np.bool_)
        return (
            self._episodes.observation(),
            last["reward"],
            last["over"],
            never,
            self._info(),
        )

    def action_masks(self) -> NDArray[np.int8]:
        return self._episodes.last["mask"]

    def design(self, index: int) -> Design:
        """The placement of that episode so far."""
        return self._episodes.design(index)

    def _info(self) -> Info:
        """In Gymnasium's form: "_cost" marks the episodes that have a "cost", and so on."""
        last = self._episodes.last
        whole = np.isfinite(last["cost"])
        return {
            "action_mask": last["mask"],
            "_action_mask": np.ones(self.num_envs, np.bool_),
            "action": last["action"],
            "_action": last["action"] >= 0,
            "cost": last["cost"],
            "_cost": whole,
            "dead_end": last["over"] & ~whole,
            "_dead_end": last["over"].copy(),
        }
