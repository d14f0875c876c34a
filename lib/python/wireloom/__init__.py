"""Chip placement, and an environment for learning to place. See wireloom-python(7)."""

import gymnasium

from ._core import CheckFailure, InputError, SystemFailure, UsageError, version
from ._design import NODE_KINDS, ORIENTATIONS, Cost, Design, Netlist, Picture
from ._episodes import Graph
from ._jobs import Partition, Spikes, evaluate, learn, partition, qlearn, simulate
from ._loading import generate, load
from ._messages import DesignWarning, Error
from ._teacher import Demonstrations, demonstrate
from .env import MacroPlacementEnv, MacroPlacementVectorEnv

__version__ = version()
__all__ = [
    "NODE_KINDS",
    "ORIENTATIONS",
    "CheckFailure",
    "Cost",
    "Demonstrations",
    "Design",
    "DesignWarning",
    "Error",
    "Graph",
    "InputError",
    "MacroPlacementEnv",
    "MacroPlacementVectorEnv",
    "Netlist",
    "Partition",
    "Picture",
    "Spikes",
    "SystemFailure",
    "UsageError",
    "demonstrate",
    "evaluate",
    "generate",
    "learn",
    "load",
    "partition",
    "qlearn",
    "simulate",
]

gymnasium.register(
    "wireloom/MacroPlacement-v0",
    entry_point="wireloom.env:MacroPlacementEnv",
    vector_entry_point="wireloom.env:MacroPlacementVectorEnv",
)
