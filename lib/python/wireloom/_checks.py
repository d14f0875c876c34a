"""Holds arguments to the ranges of the tools' flags."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._core import UsageError, default_threads

StrPath = str | os.PathLike[str]

_RANGES = {
    "canvas": (1e-3, 1e12),
    "cells": (1, 1e8),
    "congestion_grid": (1, 4096),
    "core_size": (1e-3, 1e7),
    "count": (1, 1e7),
    "dead_end_reward": (-1e30, 1e30),
    "density": (0.01, 1),
    "effort": (0, 1e5),
    "episodes": (1, 1e9),
    "gamma": (0, 1),
    "grid": (1, 4096),
    "groups": (1, 1e6),
    "macro_routes": (0, 1e12),
    "macros": (0, 1e5),
    "moves": (0, 1e6),
    "num_envs": (1, 1e6),
    "passes": (1, 1e6),
    "routes": (1e-9, 1e12),
    "samples": (0, 1e6),
    "scale": (1e-3, 1e6),
    "seed": (0, 2**64 - 1),
    "size_spread": (1, 1e4),
    "smooth": (0, 4096),
    "threads": (1, 4096),
    "time_limit": (1e-9, 1e9),
    "utilization": (0.01, 1),
    "weights": (0, 1e6),
}


def options(**given: Any) -> dict[str, Any]:
    """The arguments of a call into the library. No `threads` means all processors."""
    if given.get("threads") is None:
        given["threads"] = default_threads()
    for name, value in given.items():
        if isinstance(value, np.generic):
            given[name] = value.item()
        if name not in _RANGES or value is None:
            continue
        low, high = _RANGES[name]
        values = value if hasattr(value, "__len__") else [value]
        if not all(low <= one <= high for one in values):
            raise UsageError(f"{name} must be from {low:g} to {high:g}, not {value!r}")
    return given


def thread_count(threads: int | None) -> int:
    return int(options(threads=threads)["threads"])


def choice(name: str, word: object, words: Sequence[str]) -> int:
    """Its index, which is the value of the library's enumerator."""
    if not isinstance(word, str) or word not in words:
        raise UsageError(f"{name} must be one of {', '.join(words)}, not {word!r}")
    return words.index(word)


def patterns(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
