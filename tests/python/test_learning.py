import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import wireloom
from conftest import TESTDATA, figures, tool
from gymnasium.utils.env_checker import check_env
from test_design import plain_macro_wirelength

NAME = "wireloom/MacroPlacement-v0"
ALL = ("position", "wire", "density", "features", "graph")


def play(env, seed=1):
    """Yields what was seen before each step, its action and its reward."""
    random = np.random.default_rng(seed)
    observation, info = env.reset()
    over = False
    while not over:
        before = (observation, info["action_mask"], env.unwrapped.design())
        action = random.choice(np.flatnonzero(info["action_mask"]))
        observation, reward, over, _, info = env.step(action)
        assert info["action"] == action and observation in env.observation_space
        yield *before, action, reward
    assert not info["dead_end"] and not info["action_mask"].any()
    assert info["cost"] > 0


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"observe": ALL, "flips": True, "subdivision": 2},
        {"reward": "final", "observe": ()},
    ],
)
def test_gymnasium_finds_nothing_to_warn_of(design, keywords):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(NAME, design=design, **keywords).unwrapped)


@pytest.mark.filterwarnings("ignore:the scores leave out")
@pytest.mark.parametrize("subdivision", [1, 2, 3])
def test_masks_and_maps_equal_plain_geometry(design, subdivision):
    env = gymnasium.make(
        NAME, design=design, subdivision=subdivision, reward="macro_wirelength"
    )
    centres = env.unwrapped.centres
    pixel = np.divide(design.canvas, centres.shape[1::-1])
    rewards = []
    for observation, mask, so_far, action, reward in play(env):
        macro = env.unwrapped.order[observation["turn"]]
        half = design.sizes[macro] / 2
        legal = ((centres >= half) & (centres + half <= design.canvas)).all(-1)
        covered = np.zeros(legal.shape)
        for other in np.flatnonzero(design.hard & ~np.isnan(so_far.positions[:, 0])):
            at, reach = so_far.positions[other], design.sizes[other] / 2
            legal &= (abs(centres - at) >= half + reach - 1e-9).any(-1)
            high = np.minimum(centres + pixel / 2, at + reach)
            low = np.maximum(centres - pixel / 2, at - reach)
            covered += ((high - low).clip(0) / pixel).prod(-1)
        assert np.array_equal(mask, legal.ravel())
        assert np.array_equal(observation["position"], legal)
        inner = np.s_[
            :-1, :-1
        ]  # With an even subdivision the map ends half a step early.
        assert observation["density"][inner] == pytest.approx(covered[inner], abs=1e-5)

        batch = np.repeat(so_far.positions[None], legal.size, axis=0)
        batch[:, macro] = centres.reshape(-1, 2)
        growth = so_far.costs(batch, by="macro_wirelength") - plain_macro_wirelength(
            so_far
        )
        assert reward == pytest.approx(-growth[action] / sum(design.canvas), abs=1e-9)
        scaled = growth / growth.max() if growth.max() > 1e-6 else 0 * growth
        assert observation["wire"].ravel() == pytest.approx(scaled, abs=1e-5)
        rewards.append(reward)
    assert len(rewards) == design.hard.sum() and min(rewards) < 0


def test_the_wire_map_of_the_proxy_counts_every_pin(design):
    observation, _ = (env := gymnasium.make(NAME, design=design)).reset()
    lengths = []
    for centre in env.unwrapped.centres.reshape(-1, 2):
        design.positions[env.unwrapped.order[0]] = centre
        lengths.append(design.cost().wirelength_um)
    wire = observation["wire"].ravel()
    assert (wire - wire.min()) / np.ptp(wire) == pytest.approx(
        (lengths - np.min(lengths)) / np.ptp(lengths), abs=1e-4
    )


def test_rewards_are_the_cost_or_the_users_own(design):
    env = gymnasium.make(NAME, design=design, reward="final", flips=True, order_seed=2)
    rewards = [step[-1] for step in play(env)]
    placed = env.unwrapped.design()
    placed.write("out.plc")
    scored = figures("plc-cost", "--check", "n.pb.txt", "out.plc")
    assert rewards[-1] == pytest.approx(-scored["proxy_cost"], abs=1e-9)
    assert not any(rewards[:-1]) and (placed.orientations != design.orientations).any()
    assert placed.finish().cost().proxy < placed.cost().proxy

    env = gymnasium.make(NAME, design=design, reward=lambda one: one.positions.sum())
    rewards = [step[-1] for step in play(env)]
    assert rewards == [0] * 7 + [env.unwrapped.design().positions.sum()]


def test_the_graph_is_circuit_trainings(design):
    env = gymnasium.make(NAME, design=design, observe="graph")
    span, count = sum(design.canvas), len(design.names)
    for observation, _, so_far, *_ in play(env):
        nodes, done = (
            observation["nodes"][:count],
            env.unwrapped.order[: observation["turn"]],
        )
        assert observation["current_node"] == env.unwrapped.order[len(done)]
        assert nodes[done, :2] == pytest.approx(so_far.positions[done] / span)
        assert nodes[:, 2:4] == pytest.approx(
            design.sizes * design.hard[:, None] / span
        )
        assert set(np.flatnonzero(nodes[:, 7])) == set(done)
    netlist, graph = design.netlist, env.unwrapped.graph
    row = {node: i for i, node in enumerate(netlist.macros)}
    pairs = set()
    for net in np.split(netlist.owners[netlist.net_nodes], netlist.net_starts[1:-1]):
        ends = [(net[0], sink) for sink in net[1:] if {net[0], sink} <= row.keys()]
        pairs |= {(row[min(a, b)], row[max(a, b)]) for a, b in ends if a != b}
    assert {tuple(edge) for edge in graph.edges if edge[1] < count} == pairs
    assert graph.edge_weights.mean() == pytest.approx(1, rel=1e-4)
    assert graph.metadata.shape == (12,)


def test_the_vector_environment_equals_gymnasiums_own(design):
    keywords = {"num_envs": 3, "design": design, "observe": ALL, "flips": True}
    ours = gymnasium.make_vec(NAME, threads=2, **keywords)
    plain = gymnasium.make_vec(NAME, vectorization_mode="sync", **keywords)
    assert isinstance(ours.unwrapped, wireloom.MacroPlacementVectorEnv)
    assert ours.observation_space == plain.observation_space
    ours.action_space.seed(1)
    ours.reset(), plain.reset()
    for step in range(30):
        if step == 4:
            for envs in (ours, plain):
                envs.reset(options={"reset_mask": np.array([True, False, False])})
        actions = ours.action_space.sample()
        (seen, *flat, info), (expected, *plain_flat, plain_info) = (
            envs.step(actions) for envs in (ours, plain)
        )
        assert all(np.array_equal(seen[name], expected[name]) for name in expected)
        assert np.array_equal(flat, plain_flat)
        for name in (name for name in plain_info if name[0] != "_"):
            has = plain_info["_" + name]
            assert np.array_equal(info["_" + name], has)
            assert np.array_equal(info[name][has], plain_info[name][has])


def test_slips_and_dead_ends(design):
    env = wireloom.MacroPlacementEnv(design)
    _, info = env.reset()
    with pytest.raises(
        wireloom.UsageError, match="expected an action in 0..99, found 100"
    ):
        env.step(100)
    taken = env.step(0)[-1]["action"]
    assert (
        not info["action_mask"][0] and taken == np.flatnonzero(info["action_mask"])[0]
    )
    with pytest.raises(wireloom.UsageError, match="observe must be one of"):
        wireloom.MacroPlacementEnv(design, observe="wires")

    tight = wireloom.load("n.pb.txt", "n.plc", grid=(9, 1))
    env = wireloom.MacroPlacementEnv(tight, reward="final", dead_end_reward=-10)
    over = False
    while not over:
        observation, reward, over, _, info = env.step(0)
    assert info["dead_end"] and reward == -10 * (2 - observation["turn"] / 8)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    with pytest.raises(wireloom.UsageError, match="has no position"):
        env.design().finish()


def test_episodes_obey_the_rules(design):
    ruled = wireloom.load("n.pb.txt", "n.plc", halo=3, channel=2)
    env = gymnasium.make(NAME, design=ruled, subdivision=3)
    list(play(env))
    env.unwrapped.design().write("out.plc")
    tool(*"plc-cost --check n.pb.txt out.plc --halo 3 --channel 2".split())


def test_demonstrations_are_legal_and_replay(design):
    wireloom.demonstrate(design, 3, effort=0.3, threads=2).save("experts.npz")
    experts = wireloom.Demonstrations.load("experts.npz")
    alone = wireloom.demonstrate(design, 2, effort=0.3, threads=1)
    assert np.array_equal(alone.positions, experts.positions[:2])
    assert len(set(experts.costs)) == 3 and experts.costs.max() < design.cost().proxy
    env = wireloom.MacroPlacementEnv(design, subdivision=8, flips=True)
    for i, actions in enumerate(experts.actions):
        design.with_positions(experts.positions[i], experts.orientations[i]).write(
            "e.plc"
        )
        scored = figures("plc-cost", "--check", "n.pb.txt", "e.plc")
        assert experts.costs[i] == pytest.approx(scored["proxy_cost"], abs=1e-9)
        env.reset()
        assert [env.step(action)[-1]["action"] for action in actions] == list(actions)
        replayed = env.design()
        assert np.array_equal(replayed.orientations, experts.orientations[i])
        replayed.positions[~design.hard] = experts.positions[i][~design.hard]
        assert replayed.cost().proxy == pytest.approx(experts.action_costs[i])
        assert (
            np.median(abs(replayed.positions - experts.positions[i])[design.hard]) < 5
        )


def test_stored_demonstrations_still_open():
    toy = wireloom.load(TESTDATA / "rl/toy.pb.txt", TESTDATA / "rl/toy.plc")
    experts = wireloom.Demonstrations.load(TESTDATA / "rl/demonstrations-v1.npz")
    assert toy.costs(experts.positions, experts.orientations) == pytest.approx(
        experts.costs
    )
    assert experts.actions.shape == (2, 4) and experts.subdivision == 8


def test_learning_and_evaluating_are_those_of_the_tools(design):
    report = wireloom.learn(design, "ours", num_iterations=2, flips=True)
    files = "--netlist-file n.pb.txt --init-placement n.plc".split()
    tool("rl-learn", *files, *"--root-dir tool --num-iterations 2 --flips".split())
    policy = Path("ours/111/policy.bin")
    assert report["iterations"] == 2
    assert policy.read_bytes() == Path("tool/111/policy.bin").read_bytes()
    for keywords, flags in [
        ({}, []),
        ({"policy_file": policy}, ["--policy-file", policy]),
        (
            {"rule": "masks", "subdivision": 2},
            ["--rule", "masks", "--subdivision", "2"],
        ),
    ]:
        tool("rl-eval", *files, *flags, "-o", "out.plc")
        expected = wireloom.load("n.pb.txt", "out.plc").positions
        assert np.array_equal(wireloom.evaluate(design, **keywords).positions, expected)
    with pytest.raises(wireloom.UsageError, match="no setting 'epochs'"):
        wireloom.learn(design, "other", epochs=3)


def test_slips_with_an_environment_are_named():
    design = wireloom.generate(1)
    env = wireloom.MacroPlacementEnv(design, reward=lambda placed: None)
    with pytest.raises(TypeError, match="NoneType"):
        env.step(0)
    with pytest.raises(wireloom.UsageError, match="dead_end_reward must be"):
        wireloom.MacroPlacementEnv(design, dead_end_reward=np.nan)
    with pytest.raises(TypeError, match="must come from"):
        wireloom.MacroPlacementEnv("n.pb.txt")
    envs = wireloom.MacroPlacementVectorEnv(design, 2)
    costs = envs.step([0, 30])[4]["cost"]
    assert envs.design(-1).cost().proxy == pytest.approx(costs[1])
