"""The Balloon-Windkessel model, with Digital Twin Brain's constants.

The client runs without the compiled package, so it cannot call the library's model.
The tests hold both to the same table.
"""

from __future__ import annotations

from typing import Any

import numpy as np

EFFICACY, TAU_S, TAU_F, TAU_0, ALPHA, E0, V0 = 200.0, 0.8, 0.4, 1.0, 0.2, 0.8, 0.02


class Bold:
    """Turns activity into a BOLD signal, for any number of voxels at once."""

    def __init__(self, delta_t: float = 1.0) -> None:
        self._delta_t = delta_t
        self.signal: Any = 0.0
        self.flow: Any = 1.0
        self.volume: Any = 1.0
        self.content: Any = 0.0

    def step(self, activity: Any) -> Any:
        """One iteration, in which the fraction `activity` of each voxel's neurons fired."""
        drive = np.maximum(np.asarray(activity, np.float64) / self._delta_t, 1e-5)
        state = (self.signal, self.flow, self.volume, self.content)
        drive, s, f, v, q = np.broadcast_arrays(drive, *state)
        seconds = self._delta_t / 1000
        outflow = v ** (1 / ALPHA)
        extracted = f * (1 - (1 - E0) ** (1 / np.maximum(f, 1e-300))) / E0
        self.signal = s + seconds * (EFFICACY * drive - s / TAU_S - (f - 1) / TAU_F)
        self.flow = np.maximum(f + seconds * s, 0)
        self.volume = v + seconds * (f - outflow) / TAU_0
        self.content = q + seconds * (extracted - q * outflow / v) / TAU_0
        v, q = self.volume, self.content
        return V0 * (7 * E0 * (1 - q) + 2 * (1 - q / v) + (2 * E0 - 0.2) * (1 - v))
