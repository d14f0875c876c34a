"""A design with one placement."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._checks import StrPath, choice, options, thread_count
from ._messages import warning

ORIENTATIONS = ("N", "FN", "FS", "S", "FW", "W", "E", "FE")
NODE_KINDS = ("port", "hard macro", "soft macro", "pin", "cell")

Measure = Literal["proxy", "macro_wirelength", "routes", "timing"]
Heat = Literal["none", "density", "congestion", "horizontal", "vertical"]

# By each thread. Ctrl-C is seen between the calls, which take some 50 ms on Ariane.
_SCORED_AT_ONCE = {"proxy": 256, "macro_wirelength": 4096}
_REAL_FORMATS = (".def", ".pl", ".tcl", ".cfg", ".json")
_STILL_UM = 0.01  # Well above what float32 does to a position on a chip.
_Pose = tuple[float, float, int]


class Cost(NamedTuple):
    """The proxy cost, its three terms, and the wirelength in microns."""

    proxy: float
    wirelength: float
    density: float
    congestion: float
    wirelength_um: float


@dataclass(frozen=True)
class Netlist:
    """Read-only views of the library's own arrays. Nodes are numbered as in a .plc."""

    macros: NDArray[np.uint32]  # The node of each row of Design.positions.
    kinds: NDArray[np.uint8]  # Into NODE_KINDS.
    sizes: NDArray[np.float64]
    owners: NDArray[np.uint32]  # A pin's macro; any other node itself.
    offsets: NDArray[np.float64]  # From the owner's centre, for orientation N.
    net_starts: NDArray[np.uint32]  # Into net_nodes, with one more for the end.
    net_nodes: NDArray[np.uint32]  # Each net has its driver first.
    net_weights: NDArray[np.float64]


@dataclass(frozen=True)
class Picture:
    """A notebook shows it inline."""

    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<wireloom.Picture of {len(self.svg)} characters of SVG>"


class Design:
    """Comes from load() or generate(). Placing and grouping give a new one.

    `positions` and `orientations` are the design's own arrays, so writing to them moves macros.
    """

    def __init__(
        self,
        core: _core.Design,
        remake: Callable[[], _core.Design] | None,
        posed: dict[str, _Pose] | None = None,
    ) -> None:
        self._core = core
        self._remake = remake  # Gives the same netlist in another process.
        centres, orientations, _ = core.placement()
        self._positions = centres[self.netlist.macros]
        self._orientations = orientations[self.netlist.macros]
        self._figures = core.figures()
        # Of the hard macros in the real design, where a NaN unplaces none and fixed ones stay.
        if posed is None and core.is_real():
            rows = np.flatnonzero(self.hard & ~np.isnan(self._positions[:, 0]))
            posed = {self.names[row]: self._pose(row) for row in rows}
        self._posed = posed or {}

    @property
    def positions(self) -> NDArray[np.float64]:
        """The centres of the hard and soft macros in microns, as (macros, 2). NaN is unplaced."""
        return self._positions

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self._positions[:] = self._shaped(positions, "positions", self._positions.shape)

    @property
    def orientations(self) -> NDArray[np.uint8]:
        """By macro, into ORIENTATIONS. Bit 0 mirrors left to right, and bit 1 top to bottom."""
        return self._orientations

    @orientations.setter
    def orientations(self, orientations: ArrayLike) -> None:
        self._orientations[:] = self._codes(orientations, self._orientations.shape)

    @cached_property
    def netlist(self) -> Netlist:
        return Netlist(**self._core.arrays())

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._core.macro_names())

    @property
    def sizes(self) -> NDArray[np.float64]:
        return self.netlist.sizes[self.netlist.macros]

    @property
    def hard(self) -> NDArray[np.bool_]:
        kinds = self.netlist.kinds[self.netlist.macros]
        return np.asarray(kinds == NODE_KINDS.index("hard macro"))

    @property
    def fixed(self) -> NDArray[np.bool_]:
        return self._core.placement()[2][self.netlist.macros]

    @property
    def node_positions(self) -> NDArray[np.float64]:
        """The centres of all nodes but pins, which follow their macros. It is read-only."""
        return self._present().placement()[0]

    @property
    def canvas(self) -> tuple[float, float]:
        return self._core.canvas()

    @property
    def grid(self) -> tuple[int, int]:
        """Columns and rows."""
        return self._core.grid()

    @property
    def figures(self) -> dict[str, Any]:
        """Of the call that made this design, with the keys of its tool's report."""
        return json.loads(self._figures) or {}

    def with_positions(
        self, positions: ArrayLike, orientations: ArrayLike | None = None
    ) -> Design:
        other = self._derived(self._present())
        other.positions = np.asarray(positions)
        if orientations is not None:
            other.orientations = np.asarray(orientations)
        return other

    def cost(self) -> Cost:
        cost = Cost(*self._present().cost())
        if unplaced := np.isnan(self._positions[:, 0]).sum():
            warning(f"the cost leaves out the macros that have no position: {unplaced}")
        return cost

    def macro_wirelength(self) -> float:
        """Half perimeters in microns, over the pins of hard macros and ports alone."""
        codes = self._orientations[None]
        return float(self._core.scores(self._positions[None], codes, True, 1)[0])

    def costs(
        self,
        batch: ArrayLike,
        orientations: ArrayLike | None = None,
        *,
        by: Measure = "proxy",
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """A score for each placement in an array of (n, macros, 2); lower is better.

        "routes" is the routed wirelength in microns, and "timing" minus the total negative slack
        in nanoseconds. Both place the cells first, and are infinite where that is not legal.
        Any score is infinite if a NaN would leave out a macro that this design has placed.
        """
        choice("by", by, ("proxy", "macro_wirelength", "routes", "timing"))
        batch = np.asarray(batch)
        if batch.ndim != 3:
            wanted = f"(n, {len(self._positions)}, 2)"
            raise _core.UsageError(
                f"batch must have the shape {wanted}, not {batch.shape}"
            )
        shape = (len(batch), *self._positions.shape)
        centres = np.ascontiguousarray(self._shaped(batch, "batch", shape), np.float64)
        codes = np.empty(0, np.uint8)
        if orientations is not None:
            codes = self._codes(orientations, shape[:2])
        # Leaving a macro out lowers a score, so a model that gives NaN would win.
        rows = np.flatnonzero(self.hard | (by == "proxy"))
        absent = np.isnan(centres[:, rows, 0])
        scores = np.full(len(centres), np.inf)
        if by in ("proxy", "macro_wirelength"):
            core, count = self._present(), thread_count(threads)
            step = count * _SCORED_AT_ONCE[by]
            for first in range(0, len(centres), step):
                part = slice(first, first + step)
                scores[part] = core.scores(
                    centres[part], codes[part], by != "proxy", count
                )
            lost = (absent & ~np.isnan(self._positions[rows, 0])).any(axis=1)
            if absent[~lost].any():
                warning("the scores leave out the macros that have no position")
            return np.where(lost, np.inf, scores)
        for i in np.flatnonzero(~absent.any(axis=1)):
            one = self.with_positions(centres[i], codes[i] if codes.size else None)
            scores[i] = one._after_cells(by, threads)
        return scores

    def violations(self) -> list[str]:
        """What is illegal, in words. It is empty for a legal placement."""
        lost = self._lost() if self.hard.all() else []  # Clusters' checks name those.
        return lost + self._present().violations()

    def route(self, *, threads: int | None = None) -> dict[str, Any]:
        """The figures of chip-route, for a real design whose cells are placed."""
        return dict(json.loads(self._as_real().route(thread_count(threads))))

    def time(
        self, *, buffered: bool = False, threads: int | None = None
    ) -> dict[str, Any]:
        """The figures of chip-time, for a real design with Liberty and SDC files."""
        return dict(json.loads(self._as_real().time(buffered, thread_count(threads))))

    def place(
        self,
        *,
        time_limit: float | None = None,
        effort: float | None = None,
        seed: int = 1,
        flip: bool = True,
        from_scratch: bool = False,
        density: float | None = None,
        threads: int | None = None,
    ) -> Design:
        """Does place-macros for a netlist or a grouped design, and else place-chip."""
        if time_limit is not None and effort is not None:
            raise _core.UsageError("give either effort or time_limit")
        given = options(
            time_limit=time_limit,
            effort=effort,
            seed=seed,
            flip=flip,
            from_scratch=from_scratch,
            density=density,
            keep_macros=False,
            threads=threads,
        )
        if self._core.is_real() and self.hard.all():
            return Design(self._core.place_chip(given), None)
        if density is not None:
            raise _core.UsageError("density is for the cells of a real design")
        return self._derived(self._present().place_macros(given))

    def place_cells(
        self, *, density: float | None = None, seed: int = 1, threads: int | None = None
    ) -> Design:
        """Places a real design's cells and ports around its hard macros as they lie."""
        for row in np.flatnonzero(self.fixed):
            name, pose = self.names[row], self._pose(row)
            if np.abs(np.subtract(pose, self._posed.get(name, pose))).max() > _STILL_UM:
                raise _core.UsageError(
                    f"'{name}' is fixed but has moved; name it in load(free=...)"
                )
        given = options(
            time_limit=None,
            effort=None,
            seed=seed,
            flip=None,
            density=density,
            keep_macros=True,
            threads=threads,
        )
        return Design(self._present().place_chip(given), None)

    def finish(
        self, *, moves: int = 400, seed: int = 111, threads: int | None = None
    ) -> Design:
        """Anneals the clusters alone, as rl-eval does after an episode."""
        given = options(moves=moves, seed=seed, threads=threads)
        return self._derived(_core.finish(self._present(), given))

    def group(
        self,
        groups: int | None = None,
        *,
        utilization: float | None = None,
        seed: int = 1,
        threads: int | None = None,
    ) -> Design:
        """Clusters the cells into soft macros, as netlist-group does."""
        given = options(
            groups=groups, utilization=utilization, seed=seed, threads=threads
        )
        flat = self._derived(self._present())
        remake = partial(_grouped, flat, given) if self._remake else None
        grouped = Design(_grouped(flat, given), remake)
        grouped._posed |= self._posed
        return grouped

    def draw(self, heat: Heat = "none") -> Picture:
        return Picture(self._present().draw(False, heat, thread_count(None)))

    def write(self, path: StrPath) -> None:
        """As .plc, .pb.txt, .svg or .html; a real design also as .def, .pl or a script."""
        name = os.fspath(path)
        is_real = name.removesuffix(".gz").lower().endswith(_REAL_FORMATS)
        (self._as_real() if is_real else self._present()).write(name)

    def _pose(self, row: np.intp) -> _Pose:
        x, y = self._positions[row]
        return x, y, self._orientations[row]

    def _lost(self) -> list[str]:
        """Of the macros that are unplaced here, and still at their old place in the real design."""
        rows = np.flatnonzero(np.isnan(self._positions[:, 0]))
        names = (self.names[row] for row in rows)
        return [f"'{name}' is not placed" for name in names if name in self._posed]

    def _as_real(self) -> _core.Design:
        if lost := self._lost():
            raise _core.CheckFailure(lost[0])
        return self._present()

    def _fingerprint(self) -> list[float]:
        """It changes with the netlist, and with the settings of the cost."""
        sums = [zlib.crc32(array) for array in vars(self.netlist).values()]
        return [*sums, *self.canvas, *self.grid, *self._present().cost()]

    def _present(self) -> _core.Design:
        return self._core.with_macros(self._positions, self._orientations)

    def _derived(self, core: _core.Design) -> Design:
        """Another placement of the same netlist."""
        return Design(core, self._remake, self._posed)

    def _after_cells(self, by: str, threads: int | None) -> float:
        try:
            placed = self.place_cells(threads=threads)
        except _core.CheckFailure:
            return float("inf")
        if by == "routes":
            return float(placed.route(threads=threads)["wirelength_um"])
        return -float(placed.time(buffered=True, threads=threads)["tns_ns"])

    @staticmethod
    def _shaped(values: ArrayLike, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
        array = np.asarray(values)
        if array.shape != shape:
            raise _core.UsageError(
                f"{name} must have the shape {shape}, not {array.shape}"
            )
        if array.dtype.kind not in "biuf":
            raise _core.UsageError(f"{name} must be real numbers, not {array.dtype}")
        return array

    def _codes(self, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.uint8]:
        array = self._shaped(values, "orientations", shape)
        if not np.isin(array, range(len(ORIENTATIONS))).all():
            raise _core.UsageError("an orientation is a whole number from 0 to 7")
        return np.ascontiguousarray(array, np.uint8)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        hard = int(self.hard.sum())
        soft = len(self._positions) - hard
        return f"<wireloom.Design {self._core.name()!r}: {hard} hard and {soft} soft macros>"

    def __copy__(self) -> Design:
        other = self._derived(self._core)
        other.positions, other.orientations = self._positions, self._orientations
        other._figures = self._figures
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Design:
        return self.__copy__()

    def __reduce__(self) -> tuple[Callable[..., Design], tuple[Any, ...]]:
        if self._remake is None:
            raise TypeError("write a placed real design as a DEF, and load that")
        placement = (np.array(self.node_positions), self._orientations)
        return _unpickled, (
            self._remake,
            *placement,
            self._figures,
            self._fingerprint(),
        )


def _grouped(flat: Design, given: dict[str, Any]) -> _core.Design:
    return flat._present().group(given)


def _unpickled(
    remake: Callable[[], _core.Design],
    centres: NDArray[np.float64],
    orientations: NDArray[np.uint8],
    figures: str,
    fingerprint: list[float],
) -> Design:
    design = Design(remake(), remake)
    if len(centres) == len(design.netlist.kinds):
        design = design._derived(design._core.with_centres(centres))
        design.orientations, design._figures = orientations, figures
        # Another processor may round a cost differently.
        if np.allclose(design._fingerprint(), fingerprint, rtol=1e-11, atol=0):
            return design
    raise _core.InputError(
        f"{design._core.name()}: the design's files have changed since it was loaded"
    )
