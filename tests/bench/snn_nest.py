"""Runs a network of wireloom-network(5), without formulas, loops or scaling, in NEST.

Usage: snn_nest.py NETWORK.json THREADS [FOLDER]

Prints the seconds to build and to simulate, the spikes and the synapses. With FOLDER, NEST's own
recorder files and its table of connections go there; otherwise spikes are kept in memory.
"""

import csv
import json
import math
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

os.environ["PYNEST_QUIET"] = "1"
import nest

Entry = dict[str, Any]


def value(given: Any) -> Any:
    if isinstance(given, list):
        return [float(item) for item in given]
    if isinstance(given, bool):
        return given
    if not isinstance(given, dict):
        return float(given)
    if given["distribution"] == "uniform":
        return nest.random.uniform(float(given["min"]), float(given["max"]))
    drawn = getattr(nest.random, given["distribution"])(
        float(given["mean"]), float(given["std"])
    )
    if "min" not in given and "max" not in given:
        return drawn
    return nest.math.redraw(
        drawn, float(given.get("min", -math.inf)), float(given.get("max", math.inf))
    )


def pick(entry: Entry, *keys: str) -> Entry:
    return {key: value(entry[key]) for key in keys if key in entry}


class Network:
    def __init__(self, description: Entry, folder: Path) -> None:
        self.folder = folder
        self.populations = {}
        for entry in description["populations"]:
            parameters = entry.get("params", {})
            self.populations[entry["name"]] = nest.Create(
                entry["model"], entry["size"], pick(parameters, *parameters)
            )
        self.neurons = nest.NodeCollection(list(range(1, nest.network_size + 1)))
        for entry in description.get("inputs", []):
            self.add_input(entry)
        for entry in description.get("projections", []):
            if "edges" in entry:
                self.add_edges(entry)
            else:
                self.add_projection(entry)

    def members(self, names: str | list[str]) -> Any:
        first, *rest = [names] if isinstance(names, str) else names
        return sum((self.populations[name] for name in rest), self.populations[first])

    def add_input(self, entry: Entry) -> None:
        parameters = pick(entry, "rate", "amplitude", "start", "stop")
        if "times" in entry:
            parameters["spike_times"] = sorted(value(entry["times"]))
        kind = "spike" if entry["type"] == "spikes" else entry["type"]
        nest.Connect(
            nest.Create(f"{kind}_generator", params=parameters),
            self.members(entry["target"]),
            syn_spec=pick(entry, "weight", "delay") or None,
        )

    def add_projection(self, entry: Entry) -> None:
        keys = ["rule", "p", "indegree", "outdegree", "N"]
        keys += ["allow_autapses", "allow_multapses"]
        targets = self.members(entry["target"])
        synapse = pick(entry, "weight", "delay")
        if plastic := entry.get("synapse"):
            targets.set(tau_minus=value(plastic.get("tau_minus", 20)))
            synapse |= pick(plastic, *(plastic.keys() - {"model", "tau_minus"}))
            synapse["synapse_model"] = plastic["model"]
        rule = {key: entry[key] for key in keys if key in entry}
        nest.Connect(self.members(entry["source"]), targets, rule, synapse)

    def add_edges(self, entry: Entry) -> None:
        edges = np.loadtxt(self.folder / entry["edges"], skiprows=1, ndmin=2).T.copy()
        nest.Connect(
            edges[0].astype(np.int64),
            edges[1].astype(np.int64),
            "one_to_one",
            {"synapse_model": "static_synapse", "weight": edges[2], "delay": edges[3]},
        )

    def export(self, path: Path) -> None:
        columns = nest.GetConnections(self.neurons, self.neurons).get()
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            for row in range(len(columns["source"])):
                writer.writerow(
                    {
                        key: cells[row] if row < len(cells) else ""
                        for key, cells in columns.items()
                    }
                )


def main() -> None:
    path, threads, *folder = sys.argv[1:]
    description = json.loads(Path(path).read_text())
    record = description.get("record", {})
    duration = float(description["duration"])
    nest.verbosity = nest.VerbosityLevel.ERROR
    nest.set(
        resolution=float(description.get("dt", 0.1)),
        local_num_threads=int(threads),
        rng_seed=description.get("seed", 1),
    )
    start = time.perf_counter()
    network = Network(description, Path(path).parent)
    settings = pick(record, "start") | {"stop": duration}
    if folder:
        nest.set(data_path=folder[0], overwrite_files=True)
        settings["record_to"] = "ascii"
    recorder = nest.Create("spike_recorder", params=settings | {"label": "spikes"})
    nest.Connect(network.neurons, recorder, syn_spec={"delay": nest.min_delay})
    if sampled := record.get("V_m"):
        settings |= {"label": "voltages", "precision": 10} | pick(sampled, "interval")
        nest.Connect(
            nest.Create("voltmeter", params=settings),
            nest.NodeCollection(sampled["neurons"]),
        )
    with nest.RunManager():
        built = time.perf_counter()
        # NEST hands over the last samples only a shortest delay later.
        nest.Run(duration + (2 * nest.min_delay if sampled else 0))
        done = time.perf_counter()
    if folder:
        network.export(Path(folder[0]) / "connections.csv")
    print(built - start, done - built, recorder.n_events, nest.num_connections)


if __name__ == "__main__":
    main()
