"""Runs Brunel's network or CUBA, given as plain JSON, in Brian2's C++ standalone mode.

Usage: snn_brian2.py NETWORK.json THREADS PROJECT_FOLDER

Prints the seconds to build and to simulate, the spikes and the synapses. Neither time counts
generating or compiling the code. THREADS 1 builds without OpenMP.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import brian2 as b2
from brian2 import Hz, ms

Entry = dict[str, Any]


def make_neurons(populations: list[Entry]) -> Any:
    """All populations have the first one's parameters. v and the inputs are in mV."""
    given = populations[0]["params"]
    leak = f"{given['E_L']} - v"
    currents = ""
    if populations[0]["model"] == "iaf_psc_exp":
        leak += " + ex + inh"
        currents = f"""dex/dt = -ex / ({given["tau_syn_ex"]} * ms) : 1
                       dinh/dt = -inh / ({given["tau_syn_in"]} * ms) : 1"""
    neurons = b2.NeuronGroup(
        sum(population["size"] for population in populations),
        f"dv/dt = ({leak}) / ({given['tau_m']} * ms) : 1 (unless refractory)\n{currents}",
        threshold=f"v >= {given['V_th']}",
        reset=f"v = {given['V_reset']}",
        refractory=given["t_ref"] * ms,
        method="exact",
    )
    start = given["V_m"]
    if isinstance(start, dict):
        start = f"{start['min']} + rand() * {start['max'] - start['min']}"
    neurons.v = start
    return neurons


def connect(neurons: Any, populations: list[Entry], entry: Entry) -> Any:
    """From one population to all neurons."""
    index = [population["name"] for population in populations].index(entry["source"][0])
    first = sum(population["size"] for population in populations[:index])
    given = populations[index]["params"]
    effect = f"v += {entry['weight']}"
    if populations[index]["model"] == "iaf_psc_exp":
        channel = "ex" if entry["weight"] > 0 else "inh"
        effect = f"{channel} += {entry['weight'] * given['tau_m'] / given['C_m']}"
    synapses = b2.Synapses(
        neurons[first : first + populations[index]["size"]],
        neurons,
        on_pre=effect,
        # A spike with no delay acts in the next step.
        delay=entry["delay"] * ms - b2.defaultclock.dt,
    )
    if "p" in entry:
        synapses.connect(p=entry["p"])
    else:
        synapses.connect(i=f"k for k in sample(N_pre, size={entry['indegree']})")
    return synapses


def main() -> None:
    path, threads, folder = sys.argv[1:]
    description = json.loads(Path(path).read_text())
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.devices.cpp_standalone.openmp_threads = (
        0 if threads == "1" else int(threads)
    )
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    b2.defaultclock.dt = description["dt"] * ms
    b2.seed(description["seed"])
    populations = description["populations"]
    neurons = make_neurons(populations)
    synapses = [
        connect(neurons, populations, each) for each in description["projections"]
    ]
    inputs = [
        b2.PoissonInput(neurons, "v", 1000, each["rate"] / 1000 * Hz, each["weight"])
        for each in description["inputs"]
    ]
    spikes = b2.SpikeMonitor(neurons)
    b2.Network(neurons, synapses, inputs, spikes).run(description["duration"] * ms)
    b2.device.build(directory=folder, run=False)
    start = time.perf_counter()
    b2.device.run(with_output=False)
    total = time.perf_counter() - start
    simulated = b2.device._last_run_time
    print(total - simulated, simulated, spikes.num_spikes, sum(map(len, synapses)))


if __name__ == "__main__":
    main()
