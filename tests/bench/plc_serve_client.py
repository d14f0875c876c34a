"""Times plc-serve under Circuit Training's own client, which must be on PYTHONPATH.

Takes Ariane's netlist and placement. Prints the median milliseconds of a round trip, and of a move
followed by the three costs.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable


def median_ms(runs: int, body: Callable[[int], object]) -> float:
    times = []
    for run in range(runs):
        start = time.perf_counter()
        body(run)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    client = importlib.import_module("circuit_training.environment.plc_client")
    client.FLAGS(["plc_client", "--plc_wrapper_main=plc-serve"])
    plc = client.PlacementCost(sys.argv[1])
    plc.set_canvas_size(1433.406, 1433.406)
    plc.set_placement_grid(24, 21)
    plc.set_canvas_boundary_check(False)
    plc.restore_placement(sys.argv[2])
    macros = [
        node for node in plc.get_macro_indices() if not plc.is_node_soft_macro(node)
    ]

    def move_and_score(run: int) -> float:
        plc.place_node(macros[run % len(macros)], run * 37 % (24 * 21))
        return float(
            plc.get_cost() + plc.get_density_cost() + plc.get_congestion_cost()
        )

    print(median_ms(5000, plc.get_node_type), median_ms(1000, move_and_score))


if __name__ == "__main__":
    main()
