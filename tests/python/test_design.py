import copy
import csv
import logging
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import wireloom
from conftest import TESTDATA, TIMED, figures, tool

KEYS = (
    "proxy_cost",
    "wirelength_cost",
    "density_cost",
    "congestion_cost",
    "wirelength",
)


def same_cost(design, *words):
    scored = figures("plc-cost", *words)
    return design.cost() == pytest.approx([scored[key] for key in KEYS], abs=1e-9)


def plain_macro_wirelength(design):
    netlist, total = design.netlist, 0
    flips = np.zeros(len(netlist.kinds), int)
    flips[netlist.macros] = design.orientations
    signs = 1 - 2 * np.stack([flips & 1, flips >> 1 & 1], axis=1)
    at = design.node_positions[netlist.owners] + netlist.offsets * signs[netlist.owners]
    counts = np.isin(netlist.kinds[netlist.owners], (0, 1)) & ~np.isnan(at[:, 0])
    for net, weight in enumerate(netlist.net_weights):
        nodes = netlist.net_nodes[netlist.net_starts[net] : netlist.net_starts[net + 1]]
        if counts[nodes].any():
            total += weight * np.ptp(at[nodes[counts[nodes]]], axis=0).sum()
    return total


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_costs_equal_those_of_the_tool_on_the_reference_cases():
    cases = list(TESTDATA.glob("cost-cases/*/placement.plc"))
    assert len(cases) > 20
    for placement in cases:
        files = (next(placement.parent.glob("netlist.*")), placement)
        assert same_cost(wireloom.load(*files), *files), placement


def test_keywords_are_the_tools_flags(design):
    files = ("n.pb.txt", "n.plc")
    loaded = wireloom.load(*files, preset="circuit-training")
    assert same_cost(loaded, *files, "--preset", "circuit-training")
    loaded = wireloom.load(
        *files,
        grid=(7, 5),
        routes=(9, 8),
        macro_routes=(2, 3),
        smooth=1,
        weights=(2, 1, 3),
    )
    flags = "--grid 7,5 --routes 9,8 --macro-routes 2,3 --smooth 1"
    weights = "--wirelength-weight 2 --density-weight 1 --congestion-weight 3"
    assert same_cost(loaded, *files, *flags.split(), *weights.split())


def test_a_batch_scores_as_its_written_placements_do(design):
    random = np.random.default_rng(1)
    batch = random.uniform(0, design.canvas, (5, *design.positions.shape))
    flips = random.integers(0, 4, batch.shape[:2]) * design.hard
    costs = design.costs(batch, flips, threads=3)
    wires = design.costs(batch, flips, by="macro_wirelength")
    for i in range(len(batch)):
        moved = design.with_positions(batch[i], flips[i])
        moved.write("moved.plc")
        scored = figures("plc-cost", "n.pb.txt", "moved.plc")
        assert costs[i] == pytest.approx(scored["proxy_cost"], abs=1e-9)
        assert wires[i] == pytest.approx(plain_macro_wirelength(moved))
        assert wires[i] > 0
    single = np.asfortranarray(batch, np.float32)
    assert design.costs(single, flips) == pytest.approx(costs, rel=1e-3)
    assert design.costs(batch[:0]).shape == (0,)


def test_a_nan_never_lowers_a_score(design):
    batch = np.repeat(design.positions[None], 600, axis=0)  # More than one call scores.
    batch[1, np.flatnonzero(design.hard)[0]] = np.nan
    batch[599, np.flatnonzero(~design.hard)[0]] = np.nan
    expected = np.full(600, design.cost().proxy)
    expected[[1, 599]] = np.inf
    flips = [design.orientations] * 600
    assert list(design.costs(batch, flips, threads=1)) == list(expected)
    wires = design.costs(batch, by="macro_wirelength")
    assert wires[1] == np.inf and wires[599] == design.macro_wirelength()
    partial = design.with_positions(batch[1])
    assert partial.macro_wirelength() == pytest.approx(plain_macro_wirelength(partial))
    with pytest.warns(wireloom.DesignWarning, match="no position: 1"):
        cost = partial.cost().proxy
    with pytest.warns(wireloom.DesignWarning, match="no position"):
        assert partial.costs(batch[1:2]) == [cost]
    for wrong in (batch[:1] + 1j, np.full(batch[:1].shape, None)):
        with pytest.raises(wireloom.UsageError, match="must be real numbers"):
            design.costs(wrong)


def test_arrays_are_the_designs_own_and_outlive_it(design):
    before, positions = design.cost(), design.positions
    twin = copy.deepcopy(design)
    positions[0] += 5
    assert design.cost() != before == twin.cost()
    sizes = twin.netlist.sizes
    kept = sizes.copy()
    assert not sizes.flags.writeable and not sizes.flags.owndata
    del twin
    assert np.array_equal(sizes, kept)


def test_placing_gives_what_the_tool_gives(design):
    placed = design.place(effort=0.2, seed=3)
    placed.write("ours.plc")
    tool(*"place-macros n.pb.txt n.plc --effort 0.2 --seed 3 -o tool.plc".split())
    assert Path("ours.plc").read_text() == Path("tool.plc").read_text()
    assert placed.figures["proxy_cost"] < design.cost().proxy
    assert placed.violations() == []
    placed.write("both.pb.txt.gz")
    assert wireloom.load("both.pb.txt.gz").cost() == placed.cost()
    first, second = np.flatnonzero(placed.hard)[:2]
    placed.positions[first] = placed.positions[second]
    assert any("overlap" in line for line in placed.violations())


def test_rules_are_obeyed_and_checked(design):
    name = design.names[np.flatnonzero(design.hard)[0]]
    ruled = wireloom.load("n.pb.txt", "n.plc", halo=4, channel=1, fix=name)
    assert ruled.violations() and ruled.fixed.sum() == 1
    ruled.place(effort=0.1).write("out.plc")
    tool(*"plc-cost --check n.pb.txt out.plc --halo 4 --channel 1 --fix".split(), name)


def test_pictures_are_those_of_the_tool(design):
    drawn = tool(*"plc-view n.pb.txt n.plc --heat density --title n.pb.txt".split())
    assert design.draw("density")._repr_svg_() == drawn
    assert ElementTree.fromstring(design._repr_svg_()).tag.endswith("svg")
    design.write("page.html")
    assert "<script" in Path("page.html").read_text()


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_a_real_design_is_placed_routed_and_timed_as_by_the_tools():
    verilog = TESTDATA / "timing/chip.v"
    placed = wireloom.load(*TIMED, verilog, utilization=0.3).place(effort=0.5)
    placed.write("ours.def")
    tool(
        "place-chip",
        *TIMED,
        verilog,
        *"--utilization 0.3 --effort 0.5 -o tool.def".split(),
    )
    assert Path("ours.def").read_text() == Path("tool.def").read_text()
    assert placed.violations() == []
    routed = figures("chip-route", *TIMED, "tool.def")
    assert placed.route()["wirelength_um"] == routed["wirelength_um"] > 0
    assert placed.time()["wns_ns"] == figures("chip-time", *TIMED, "tool.def")["wns_ns"]
    assert "<svg" in placed.draw("congestion").svg
    tool("netlist-convert", TIMED[0], "tool.def", "-o", "flat.pb.txt")
    assert same_cost(wireloom.load(TIMED[0], "tool.def"), "flat.pb.txt")


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_macros_that_we_place_go_back_into_the_real_design():
    for name in ("tech.lef", "cells.lef", "chip.def"):
        shutil.copy(TESTDATA / "flow" / name, name)
    files = ("tech.lef", "cells.lef", "chip.def")
    chip = wireloom.load(*files, free="*")
    annealed = chip.group(4).place(effort=0.5, from_scratch=True)
    with pytest.raises(wireloom.UsageError, match="cells must be placed again"):
        annealed.route()
    placed = annealed.place_cells()
    assert placed.positions == pytest.approx(
        annealed.positions[annealed.hard], abs=1e-3
    )
    for _ in range(2):  # The DEF that it copies is then gone.
        placed.write("chip.def")
    (fixed_pin,) = placed.violations()  # The design comes with that one.
    assert "'clk'" in fixed_pin and "1 violation" in tool(
        "chip-check", *files, status=1
    )
    routed = figures("chip-route", *files)["wirelength_um"]
    scores = chip.costs(
        [placed.positions, placed.positions * 0], [placed.orientations] * 2, by="routes"
    )
    assert list(scores) == [routed, np.inf]
    with pytest.raises(wireloom.CheckFailure):
        chip.with_positions(placed.positions * 0).write("bad.def")
    assert not Path("bad.def").exists()


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_an_unplaced_macro_does_not_keep_its_old_place_in_a_real_design():
    chip = wireloom.load(*TIMED, TESTDATA / "timing/chip.v", utilization=0.3)
    placed = chip.place(effort=0.1)
    lost = placed.with_positions(placed.positions * np.nan)
    assert lost.violations() == [f"'{name}' is not placed" for name in lost.names] != []
    for slip in (
        lost.route,
        lost.time,
        lambda: lost.write("lost.def"),
        lambda: lost.group(4).write("lost.def"),
    ):
        with pytest.raises(wireloom.CheckFailure, match="is not placed"):
            slip()
    lost.write("lost.plc")
    batch = [placed.positions, lost.positions]
    scores = placed.costs(batch, by="timing")
    placed.place_cells().write("again.def")
    timed = figures("chip-time", *TIMED, "again.def", "--buffered")
    assert list(scores) == [pytest.approx(-timed["tns_ns"], abs=1e-6), np.inf]


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_a_fixed_macro_is_not_scored_at_another_place_than_the_given_one():
    files = [TESTDATA / "flow" / name for name in ("tech.lef", "cells.lef", "chip.def")]
    chip = wireloom.load(*files)
    for design in (chip, chip.group(4).place(effort=0.1)):
        (still,) = design.costs([design.positions.astype(np.float32)], by="routes")
        assert 0 < still < np.inf
        with pytest.raises(wireloom.UsageError, match="is fixed but has moved"):
            design.costs([design.positions + design.fixed[:, None]], by="routes")


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_bookshelf_is_placed_and_written_back():
    aux = TESTDATA / "flow/shelf.aux"
    wireloom.load(aux).place(effort=0.2).write("out.pl")
    tool("chip-check", aux, "out.pl")


@pytest.mark.filterwarnings("ignore::wireloom.DesignWarning")
def test_grouping_is_that_of_the_tool():
    tool(*"netlist-gen --macros 4 --cells 900 --flat -o flat.pb.txt".split())
    tool(*"netlist-group flat.pb.txt -k 9 -o grouped.pb.txt".split())
    grouped = wireloom.generate(4, cells=900, flat=True).group(9)
    assert same_cost(grouped, "grouped.pb.txt")
    assert pickle.loads(pickle.dumps(grouped)).cost() == grouped.cost()


def test_errors_have_the_tools_messages(design):
    Path("bad.plc").write_text("# Columns : 10  Rows : 10\n0 1 x N 0\n")
    with pytest.raises(wireloom.InputError) as caught:
        wireloom.load("n.pb.txt", "bad.plc")
    said = tool("plc-cost", "n.pb.txt", "bad.plc", status=2)
    assert said == f"plc-cost: {caught.value}\n" and "bad.plc:2" in said
    with pytest.raises(wireloom.CheckFailure, match="does not fit"):
        wireloom.load("n.pb.txt", canvas=(5, 5)).place()
    Path("full.plc").symlink_to("/dev/full")
    with pytest.raises(wireloom.SystemFailure, match="full.plc"):
        design.write("full.plc")
    turned = np.full(len(design.names), 5)
    for slip, message in [
        (lambda: wireloom.load(), "name the design's files"),
        (lambda: wireloom.load("absent.pb.txt"), "absent.pb.txt"),
        (lambda: wireloom.load("n.pb.txt", grid=(0, 3)), "grid must be from 1"),
        (lambda: wireloom.load("n.pb.txt", halo=-1), "halo must be from 0"),
        (lambda: design.costs(design.positions), "must have the shape"),
        (lambda: design.costs([design.positions * np.inf]), "cannot lie at"),
        (lambda: design.costs([design.positions], [turned]), "can be mirrored"),
        (lambda: design.costs([design.positions], by="area"), "by must be one of"),
        (lambda: design.place(effort=float("nan")), "effort must be"),
        (lambda: design.route(), "needs a real design"),
        (lambda: design.write("out.def"), "needs a real design"),
    ]:
        with pytest.raises(wireloom.UsageError, match=message):
            slip()
    with pytest.raises(TypeError, match="grid cannot be"):
        wireloom.load("n.pb.txt", grid=(2.5, 3))


def test_warnings_and_notes_reach_python(design, caplog):
    Path("short.plc").write_text("0 0 0 - 1\n")
    with pytest.warns(wireloom.DesignWarning, match="no row for") as caught:
        wireloom.load("n.pb.txt", "short.plc")
    assert caught[0].filename == __file__
    with caplog.at_level(logging.INFO, "wireloom"):
        wireloom.evaluate(design, samples=0)
    assert "proxy cost" in caplog.text


def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(design):
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        design.place(time_limit=10_000, threads=2)


@pytest.mark.parametrize("work", ["d.place(time_limit=100)", "d.cost()"])
def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call(work):
    program = f"""if True:
        import sys, threading, time, wireloom
        def work(d):
            while True: {work}
        class SlowExit:
            def __del__(self, sleep=time.sleep): sleep(0.2)
        sys.slow = SlowExit()
        threading.Thread(target=work, args=[wireloom.generate(8)], daemon=True).start()
        time.sleep(0.1)"""
    tool(sys.executable, "-c", program)


def test_a_pickle_keeps_its_figures_and_notices_other_files(design):
    placed = design.place(effort=0.05, flip=np.True_)
    stored = pickle.dumps(placed)
    placed.write("n.plc")  # Other positions do no harm.
    assert pickle.loads(stored).figures == placed.figures != {}
    wireloom.load("n.pb.txt", "n.plc", routes=(3, 3)).write("n.plc")
    with pytest.raises(wireloom.InputError, match="have changed"):
        pickle.loads(stored)
    tool(*"netlist-gen --macros 4 --cells 900 -o n.pb.txt --plc-out n.plc".split())
    with pytest.raises(wireloom.InputError, match="have changed"):
        pickle.loads(stored)


def placed_cost(design):
    return design.place(effort=0.05, threads=3).cost()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_design_goes_to_other_processes(design, method):
    design = design.place(effort=0.05, threads=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(placed_cost, [design]).get(120) == placed_cost(design)


def test_partitions_are_those_of_the_tool_and_of_counting():
    path = TESTDATA / "partition/weighted.hgr"
    blocks = wireloom.partition(path, 2, imbalance=0.5).blocks
    written = tool("partition-graph", path, "-k", "2", "--imbalance", "0.5")
    assert list(blocks) == list(map(int, written.split()))
    two_triangles = [[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5], [2, 3]]
    blocks, cut, km1 = wireloom.partition(two_triangles)
    assert (cut, km1) == (1, 1) and list(blocks == blocks[0]) == [1, 1, 1, 0, 0, 0]
    with pytest.raises(wireloom.UsageError):
        wireloom.partition(two_triangles, vertex_weights=[1, 1])


def test_spikes_are_those_of_the_tool():
    network = TESTDATA / "networks/brunel.json"
    spikes = wireloom.simulate(network, 150, set={"scale": 0.02}, seed=4)
    text = tool("snn-run", network, *"--duration 150 --set scale=0.02 --seed 4".split())
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    rows = list(csv.DictReader(lines, delimiter="\t"))
    assert len(rows) > 100
    assert list(spikes.senders) == [int(row["sender"]) for row in rows]
    assert spikes.times_ms == pytest.approx([float(row["time_ms"]) for row in rows])


def test_q_tables_are_those_of_the_tool():
    tool(*"pim-collect --env frozenlake -n 5000 -o log.csv".split())
    for keywords in ({}, {"algorithm": "sarsa", "gamma": 0.9, "episodes": 20}):
        wireloom.qlearn("log.csv", "q.tsv", **keywords)
        flags = [f"--{name}={value}" for name, value in keywords.items()]
        assert Path("q.tsv").read_text() == tool("pim-qlearn", "log.csv", *flags)
    with pytest.raises(wireloom.UsageError, match="would be lost"):
        wireloom.qlearn("log.csv", "./log.csv")


def test_the_dtb_client_has_both_names():
    import wireloom.dtb
    import wireloom_dtb.dialect_a_pb2

    assert wireloom.dtb.BlockWrapper is wireloom_dtb.BlockWrapper
