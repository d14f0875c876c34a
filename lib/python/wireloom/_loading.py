"""Reads designs, and makes them up."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

from . import _core
from ._checks import StrPath, choice, options, patterns
from ._design import Design

Box = tuple[float, float, float, float]


def load(
    *files: StrPath,
    preset: Literal["circuit-training"] | None = None,
    weights: tuple[float, float, float] | None = None,
    canvas: tuple[float, float] | None = None,
    grid: tuple[int, int] | None = None,
    congestion_grid: tuple[int, int] | None = None,
    routes: tuple[float, float] | None = None,
    macro_routes: tuple[float, float] | None = None,
    smooth: int | None = None,
    square_soft_macros: bool = False,
    channel: float | None = None,
    halo: float | None = None,
    keep_outs: Sequence[Box] = (),
    fences: Mapping[str, Box] | None = None,
    fix: str | Sequence[str] = (),
    free: str | Sequence[str] = (),
    top: str | None = None,
    defines: str | Sequence[str] = (),
    scale: float | None = None,
    core_size: tuple[float, float] | None = None,
    utilization: float | None = None,
    threads: int | None = None,
) -> Design:
    """Reads any files that the tools read, in any order. The keywords are the tools' flags.

    `weights` are those of the wirelength, the density and the congestion in the proxy cost.
    """
    if preset is not None:
        choice("preset", preset, ["circuit-training"])
    given = options(
        files=[os.fspath(file) for file in files],
        circuit_training=preset is not None,
        weights=weights,
        canvas=canvas,
        grid=grid,
        congestion_grid=congestion_grid,
        routes=routes,
        macro_routes=macro_routes,
        smooth=smooth,
        square_soft_macros=square_soft_macros,
        channel=channel,
        halo=halo,
        keep_outs=list(keep_outs),
        fences=list((fences or {}).items()),
        fix=patterns(fix),
        free=patterns(free),
        top=top,
        defines=patterns(defines),
        scale=scale,
        core_size=core_size,
        utilization=utilization,
        threads=threads,
    )
    anywhere = given | {"files": [os.path.abspath(file) for file in files]}
    return Design(_core.load(given), partial(_loaded, anywhere))


def generate(
    macros: int = 64,
    *,
    cells: int | None = None,
    flat: bool = False,
    utilization: float | None = None,
    size_spread: float | None = None,
    seed: int = 1,
) -> Design:
    """A made-up design, as from netlist-gen."""
    given = options(
        macros=macros,
        cells=cells,
        flat=flat,
        utilization=utilization,
        size_spread=size_spread,
        seed=seed,
    )
    return Design(_generated(given), partial(_generated, given))


# Pickle can name these two, but not the extension's own functions.
def _loaded(given: dict[str, Any]) -> _core.Design:
    return _core.load(given)


def _generated(given: dict[str, Any]) -> _core.Design:
    return _core.generate(given)
