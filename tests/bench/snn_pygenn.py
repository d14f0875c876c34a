"""Runs Brunel's network, CUBA, COBA or COBAHH on GeNN's back end for one processor thread.

Usage: snn_pygenn.py PLAIN_NETWORK.json PROJECT_FOLDER single|double

Prints the seconds to build and to simulate, the spikes and the synapses. Neither time counts
generating or compiling the code, or Python's calls. The methods are those of snn_brian2.py.
"""

import json
import math
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pygenn
from snn_defaults import DEFAULTS

Entry = dict[str, Any]

# The weights of this step are `ex` and `inh`, and `drive` from the Poisson inputs.
# `rest` is the refractory time left.
CONDUCTANCES = """
g_ex = g_ex * exp(-dt / tau_syn_ex) + ex + drive;
g_in = g_in * exp(-dt / tau_syn_in) + inh;
"""
LEAK = "E_L + (V_m - E_L) * exp(-dt / tau_m)"
MEMBRANES = {
    "iaf_psc_delta": ("", f"{LEAK} + ex + drive - inh"),
    "iaf_psc_exp": (CONDUCTANCES, f"{LEAK} + (g_ex - g_in) * dt / C_m"),
    "iaf_cond_exp": (
        CONDUCTANCES,
        "V_m + dt / C_m * (g_L * (E_L - V_m) + g_ex * (E_ex - V_m) + g_in * (E_in - V_m))",
    ),
}
GATES = {
    "Act_m": (
        "0.32 * (13 - u) / (exp((13 - u) / 4) - 1)",
        "0.28 * (u - 40) / (exp((u - 40) / 5) - 1)",
    ),
    "Inact_h": ("0.128 * exp((17 - u) / 18)", "4 / (1 + exp((40 - u) / 5))"),
    "Act_n": (
        "0.032 * (15 - u) / (exp((15 - u) / 5) - 1)",
        "0.5 * exp((10 - u) / 40)",
    ),
}
# The small offset keeps the rates from dividing 0 by 0.
TRAUB = """
const scalar u = V_m - V_T + 1e-7;
const scalar sodium = g_Na * Act_m * Act_m * Act_m * Inact_h;
const scalar potassium = g_K * Act_n * Act_n * Act_n * Act_n;
const scalar g = g_L + g_ex + g_in + sodium + potassium;
const scalar settled = (g_L * E_L + g_ex * E_ex + g_in * E_in + sodium * E_Na + potassium * E_K) / g;
V_m = settled + (V_m - settled) * exp(-dt * g / C_m);
rest -= dt;
"""


def neuron_code(model: str) -> Entry:
    if model == "hh_cond_exp_traub":
        gates = "".join(
            f"{{ const scalar a = {opens}, sum = a + {closes}; "
            f"{gate} = a / sum + ({gate} - a / sum) * exp(-dt * sum); }}"
            for gate, (opens, closes) in GATES.items()
        )
        return {
            "sim_code": CONDUCTANCES + TRAUB + gates,
            "threshold_condition_code": "rest < dt / 2 && V_m > -20",
            "reset_code": "rest = t_ref;",
        }
    synapses, voltage = MEMBRANES[model]
    return {
        "sim_code": f"{synapses} if (rest < dt / 2) V_m = {voltage}; else rest -= dt;",
        "threshold_condition_code": "V_m >= V_th",
        "reset_code": "V_m = V_reset; rest = t_ref;",
    }


def poisson_code(entry: Entry, dt: float) -> str:
    """Knuth's method, as in GeNN's own Poisson sources."""
    least = math.exp(-entry["rate"] * dt / 1000)
    loop = f"scalar p = gennrand_uniform(); p > {least}; p *= gennrand_uniform()"
    return f"if (t < {entry.get('stop', 1e30)}) {{ for ({loop}) drive += {entry['weight']}; }}"


def drawn(start: Any, size: int, random: np.random.Generator) -> Any:
    if not isinstance(start, dict):
        return start
    if start["distribution"] == "uniform":
        return random.uniform(start["min"], start["max"], size)
    return random.normal(start["mean"], start["std"], size).clip(start.get("min", -1e9))


def add_population(
    model: Any, entry: Entry, inputs: list[Entry], random: np.random.Generator
) -> Any:
    given = DEFAULTS | entry["params"]
    code = neuron_code(entry["model"])
    drives = "".join(poisson_code(each, model.dt) for each in inputs)
    code["sim_code"] = f"scalar drive = 0; {drives} {code['sim_code']}"
    names = [
        n for n in ("V_m", "rest", "g_ex", "g_in", *GATES) if n in code["sim_code"]
    ]
    starts = {name: drawn(given.pop(name, 0), entry["size"], random) for name in names}
    neuron = pygenn.create_neuron_model(
        entry["name"],
        params=list(given),
        vars=[(name, "scalar") for name in names],
        additional_input_vars=[("ex", "scalar", 0), ("inh", "scalar", 0)],
        **code,
    )
    population = model.add_neuron_population(
        entry["name"], entry["size"], neuron, given, starts
    )
    population.spike_recording_enabled = True
    return population


def connect(model: Any, entry: Entry, source: Any, target: Any) -> Any:
    if "p" in entry:
        rule = pygenn.init_sparse_connectivity("FixedProbability", {"prob": entry["p"]})
    else:
        rule = pygenn.init_sparse_connectivity(
            "FixedNumberPreWithReplacement", {"num": entry["indegree"]}
        )
    synapses = model.add_synapse_population(
        f"{source.name}_{target.name}",
        "SPARSE",
        source,
        target,
        pygenn.init_weight_update(
            "StaticPulseConstantWeight", {"g": abs(entry["weight"])}
        ),
        pygenn.init_postsynaptic("DeltaCurr"),
        rule,
    )
    synapses.post_target_var = "ex" if entry["weight"] > 0 else "inh"
    synapses.axonal_delay_steps = round(entry["delay"] / model.dt) - 1
    return synapses


def main() -> None:
    path, folder, precision = sys.argv[1:]
    description = json.loads(Path(path).read_text())
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    model = pygenn.GeNNModel(
        "float" if precision == "single" else "double",
        backend="single_threaded_cpu",
        optimize_code=True,
    )
    model.dt, model.seed, model.timing_enabled = (
        description["dt"],
        description["seed"],
        True,
    )
    random = np.random.default_rng(description["seed"])
    populations = {
        each["name"]: add_population(model, each, description["inputs"], random)
        for each in description["populations"]
    }
    projections = [
        connect(model, each, populations[each["source"][0]], populations[target])
        for each in description["projections"]
        for target in each["target"]
    ]
    model.build()
    steps = round(description["duration"] / model.dt)
    start = time.perf_counter()
    model.load(num_recording_timesteps=steps)
    built = time.perf_counter() - start
    for _ in range(steps):
        model.step_time()
    model.pull_recording_buffers_from_device()
    for each in projections:
        each.pull_connectivity_from_device()
    spikes = sum(len(each.spike_recording_data[0][0]) for each in populations.values())
    synapses = sum(len(each.get_sparse_post_inds()) for each in projections)
    print(
        built,
        model.neuron_update_time + model.presynaptic_update_time,
        spikes,
        synapses,
    )


if __name__ == "__main__":
    main()
