"""Writes the model of PyPI's icu-sepsis into the current folder, as tables.

They are sepsis.mdp.tsv, sepsis.start.tsv, and the clinicians' policy in clinicians.tsv.
"""

from importlib.metadata import distribution

import numpy as np

DEATH = 713  # This state and those after it end a stay.


def main() -> None:
    path = distribution("icu-sepsis").locate_file("icu_sepsis/envs/assets/dynamics.npz")
    model = np.load(str(path))
    moves = model["tx_mat"][:DEATH]
    state, action, after = where = np.nonzero(moves)
    tables = {
        "sepsis.mdp.tsv": {
            "state": state,
            "action": action,
            "next_state": after,
            "probability": moves[where],
            "reward": model["r_mat"][where],
            "terminated": after >= DEATH,
        },
        "sepsis.start.tsv": {
            "state": np.arange(DEATH),
            "probability": model["d_0"][:DEATH],
        },
    }
    policy = model["expert_policy"][:DEATH]
    state, action = np.nonzero(policy)
    tables["clinicians.tsv"] = {
        "state": state,
        "action": action,
        "q": np.zeros(len(state)),
        "probability": policy[state, action],
    }
    for name, columns in tables.items():
        rows = np.column_stack(list(columns.values()))
        np.savetxt(name, rows, "%.17g", "\t", header="\t".join(columns), comments="")


if __name__ == "__main__":
    main()
