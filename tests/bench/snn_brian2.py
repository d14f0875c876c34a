"""Runs Brunel's network, CUBA, COBA or COBAHH in Brian2's C++ standalone mode.

Usage: snn_brian2.py PLAIN_NETWORK.json PROJECT_FOLDER single|double

Prints the seconds to build and to simulate, the spikes and the synapses. Neither time counts
generating or compiling the code. It runs on one thread.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import brian2 as b2
from brian2 import Hz, ms
from snn_defaults import DEFAULTS

Entry = dict[str, Any]


CONDUCTANCES = """
dg_ex/dt = -g_ex / (tau_syn_ex * ms) : 1
dg_in/dt = -g_in / (tau_syn_in * ms) : 1
I = g_L * (E_L - v) + g_ex * (E_ex - v) + g_in * (E_in - v) : 1
"""

TRAUB = """
dv/dt = (I + g_Na * m**3 * h * (E_Na - v) + g_K * n**4 * (E_K - v)) / (C_m * ms) : 1
dm/dt = (1.28 / exprel((13 - u) / 4) * (1 - m) - 1.4 / exprel((u - 40) / 5) * m) / ms : 1
dh/dt = (0.128 * exp((17 - u) / 18) * (1 - h) - 4 / (1 + exp((40 - u) / 5)) * h) / ms : 1
dn/dt = (0.16 / exprel((15 - u) / 5) * (1 - n) - 0.5 * exp((10 - u) / 40) * n) / ms : 1
u = v - V_T : 1
"""

VARIABLES = {"V_m": "v", "g_ex": "g_ex", "g_in": "g_in"}
VARIABLES |= {"Act_m": "m", "Inact_h": "h", "Act_n": "n"}


def equations(model: str) -> Entry:
    """Each with the method of Brian2's own example. v and the currents are in mV."""
    if model == "hh_cond_exp_traub":
        return {
            "model": CONDUCTANCES + TRAUB,
            "threshold": "v > -20",
            "method": "exponential_euler",
        }
    leaky = {"threshold": "v >= V_th", "reset": "v = V_reset"}
    if model == "iaf_cond_exp":
        membrane = "dv/dt = I / (C_m * ms) : 1 (unless refractory)"
        return leaky | {"model": CONDUCTANCES + membrane, "method": "euler"}
    leak = "E_L - v"
    currents = ""
    if model == "iaf_psc_exp":
        leak += " + ex + inh"
        currents = """dex/dt = -ex / (tau_syn_ex * ms) : 1
                      dinh/dt = -inh / (tau_syn_in * ms) : 1"""
    membrane = f"dv/dt = ({leak}) / (tau_m * ms) : 1 (unless refractory)"
    return leaky | {"model": f"{membrane}\n{currents}", "method": "exact"}


def drawn(start: Any) -> Any:
    if not isinstance(start, dict):
        return start
    if start["distribution"] == "uniform":
        return f"{start['min']} + rand() * {start['max'] - start['min']}"
    normal = f"{start['mean']} + randn() * {start['std']}"
    return f"clip({normal}, {start.get('min', '-inf')}, inf)"


def make_neurons(populations: list[Entry]) -> Any:
    """All populations have the first one's parameters."""
    given = DEFAULTS | populations[0]["params"]
    neurons = b2.NeuronGroup(
        sum(population["size"] for population in populations),
        refractory=given.get("t_ref", 2) * ms,
        namespace={k: float(v) for k, v in given.items() if k not in VARIABLES},
        **equations(populations[0]["model"]),
    )
    for name in given.keys() & VARIABLES:
        setattr(neurons, VARIABLES[name], drawn(given[name]))
    return neurons


def add_input(neurons: Any, entry: Entry) -> Any:
    target = "g_ex" if "g_ex" in neurons.variables else "v"
    weight = entry["weight"]
    if "stop" in entry:
        weight = f"{weight} * int(t < {entry['stop']} * ms)"
    return b2.PoissonInput(neurons, target, 1000, entry["rate"] / 1000 * Hz, weight)


def connect(neurons: Any, populations: list[Entry], entry: Entry) -> Any:
    """From one population to all neurons."""
    index = [population["name"] for population in populations].index(entry["source"][0])
    first = sum(population["size"] for population in populations[:index])
    given = populations[index]["params"]
    effect = f"v += {entry['weight']}"
    if populations[index]["model"] == "iaf_psc_exp":
        channel = "ex" if entry["weight"] > 0 else "inh"
        effect = f"{channel} += {entry['weight'] * given['tau_m'] / given['C_m']}"
    elif "g_ex" in neurons.variables:
        channel = "g_ex" if entry["weight"] > 0 else "g_in"
        effect = f"{channel} += {abs(entry['weight'])}"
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
    path, folder, precision = sys.argv[1:]
    description = json.loads(Path(path).read_text())
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    if precision == "single":
        b2.prefs.core.default_float_dtype = b2.float32
    b2.defaultclock.dt = description["dt"] * ms
    b2.seed(description["seed"])
    populations = description["populations"]
    neurons = make_neurons(populations)
    synapses = [
        connect(neurons, populations, each) for each in description["projections"]
    ]
    inputs = [add_input(neurons, each) for each in description["inputs"]]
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
