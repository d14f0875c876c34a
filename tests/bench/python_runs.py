"""Times the Python package: python_runs.py JOB NETLIST PLC. Prints a figure on each line."""

import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import wireloom

NAME = "wireloom/MacroPlacement-v0"


def show(measure: str, unit: str, figure: float) -> None:
    print(measure, unit, figure, sep="\t")


def milliseconds(body: Callable[[], object], count: int = 1) -> float:
    """For each of the `count` things that `body` does, over at least a second."""
    body()
    start, runs = time.perf_counter(), 0
    while time.perf_counter() - start < 1:
        body()
        runs += 1
    return 1e3 * (time.perf_counter() - start) / (runs * count)


def single(design: wireloom.Design, **keywords: Any) -> float:
    env = gymnasium.make(NAME, design=design, **keywords)

    def episode() -> None:
        _, info = env.reset(seed=1)
        over = False
        while not over:
            action = env.action_space.sample(mask=info["action_mask"])
            _, _, over, _, info = env.step(action)
        assert not info["dead_end"]

    return milliseconds(episode)


def vector(design: wireloom.Design, **keywords: Any) -> float:
    count, random = 64, np.random.default_rng(1)
    envs = gymnasium.make_vec(NAME, num_envs=count, design=design, **keywords)

    def episodes() -> None:
        _, info = envs.reset()
        for _ in range((design.hard & ~design.fixed).sum()):
            masks = info["action_mask"]
            draws = masks * (1 + random.random(masks.shape, np.float32))
            *_, info = envs.step(draws.argmax(1))
        assert info["_cost"].all()

    return milliseconds(episodes, count)


def speed(design: wireloom.Design) -> None:
    show("an episode, with masks and three maps", "ms", single(design))
    show("an episode, with the graph", "ms", single(design, observe="graph"))
    show("an episode of 64, with three maps", "ms", vector(design))
    show("an episode of 64, with features", "ms", vector(design, observe="features"))
    shape = (1000, *design.positions.shape)
    batch = design.positions + np.random.default_rng(1).normal(0, 10, shape)
    show("one placement's cost", "ms", milliseconds(design.cost))
    proxy = milliseconds(lambda: design.costs(batch), len(batch))
    show("a placement of 1,000, by proxy cost", "ms", proxy)
    wires = milliseconds(lambda: design.costs(batch, by="macro_wirelength"), len(batch))
    show("a placement of 1,000, by macro wirelength", "ms", wires)


def experts(design: wireloom.Design) -> None:
    start = time.perf_counter()
    found = wireloom.demonstrate(design, 100)
    found.save("experts.npz")
    show("100 expert placements", "s", time.perf_counter() - start)
    for positions, orientations in zip(found.positions, found.orientations):
        assert not design.with_positions(positions, orientations).violations()
    costs = design.costs(found.positions, found.orientations)
    show("the worst of them", "proxy cost", costs.max())
    show("their median", "proxy cost", float(np.median(costs)))
    show("that of their actions", "proxy cost", float(np.median(found.action_costs)))


if __name__ == "__main__":
    {"speed": speed, "experts": experts}[sys.argv[1]](wireloom.load(*sys.argv[2:]))
