#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/rl_toy.h"
#include "wireloom/rl/collector.h"
#include "wireloom/rl/episode_validator.h"
#include "wireloom/rl/events.h"
#include "wireloom/rl/frame.h"
#include "wireloom/rl/gin.h"

namespace wireloom::rl {
namespace {

using doctest::Contains;

std::string sample(const std::string& name) {
  return testing::read_file(testing::testdata("rl/" + name));
}

TEST_CASE("the samples of version 1 open whole") {
  const Task toy(testing::rl_toy(), "toy");
  const Checkpoint run = decode_checkpoint(sample("checkpoint-v1.bin"), {"sample"});
  CHECK(encode(run) == sample("checkpoint-v1.bin"));
  CHECK(run.policy.model_id == 3);
  CHECK(run.policy.stages[0].design_hash == toy.hash);

  CHECK(decode_snapshot(sample("policy-v1.bin"), {"sample"}).hash == run.policy.hash);

  for (const std::string kind : {"", "ct-"}) {
    CAPTURE(kind);
    const std::string policy_bytes = sample(kind + "policy-v1.bin");
    const auto policy = std::make_shared<Snapshot>(decode_snapshot(policy_bytes, {"sample"}));
    CHECK(encode(*policy) == policy_bytes);

    // The weights must also keep their meaning.
    const Episode episode = decode_episode(sample(kind + "episode-v1.bin"), {"sample"});
    CHECK(encode(episode) == sample(kind + "episode-v1.bin"));
    Collector collector({&toy, 1});
    collector.adopt(policy);
    const Episode again = collector.play(episode.number);
    CHECK(again.policy_hash == episode.policy_hash);
    CHECK(again.actions == episode.actions);
    CHECK(again.log_probabilities.back() == doctest::Approx(episode.log_probabilities.back()));
    CHECK(again.values.size() == episode.values.size());
    for (std::size_t step = 0; step < std::min(again.values.size(), episode.values.size());
         ++step) {
      CHECK(again.values[step] == doctest::Approx(episode.values[step]));
    }
  }
}

TEST_CASE("no damaged record is taken") {
  const std::string whole = sample("episode-v1.bin");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    CHECK_THROWS_AS(decode_episode(damaged, {"e"}), InputError);
    CHECK_THROWS_AS(decode_episode(whole.substr(0, at), {"e"}), InputError);
  }
  std::string later = whole;
  later[8] = 2;
  CHECK_THROWS_WITH(decode_episode(later, {"e"}),
                    "e: an episode of version 2, but this release reads only version 1");
  CHECK_THROWS_WITH(decode_snapshot(whole, {"e"}), "e: expected a policy, found an episode");
  CHECK_THROWS_WITH(read_snapshot(InputFile::from_text("p", "")),
                    "p: expected a policy, found nothing");
}

struct Script : LearnerLink, Monitor {
  void publish(const std::shared_ptr<const Snapshot>& /*policy*/, Monitor& /*monitor*/) override {}
  void finish(const std::shared_ptr<const Snapshot>& /*policy*/, Monitor& /*monitor*/) override {}
  std::vector<Delivery> gather(std::span<const std::uint32_t> missing,
                               Monitor& /*monitor*/) override {
    asked.emplace_back(missing.begin(), missing.end());
    return rounds.at(asked.size() - 1);
  }
  void warn(std::string_view message) override { warnings += fmt::format("{}\n", message); }

  std::vector<std::vector<Delivery>> rounds = {{}, {}};
  std::vector<std::vector<std::uint32_t>> asked;
  std::string warnings;
};

TEST_CASE("the learner takes each episode of its policy once and names what it drops") {
  const Task toy(testing::rl_toy(), "toy");
  auto policy = std::make_shared<Snapshot>(decode_snapshot(sample("policy-v1.bin"), {"sample"}));
  policy->episodes = 2;
  Collector collector({&toy, 1});
  collector.adopt(policy);
  Script link;
  const auto send = [&](int round, std::uint32_t number, void (*spoil)(Episode&)) {
    Episode episode = collector.play(number);
    spoil(episode);
    link.rounds[round].push_back({encode(episode), {"shard"}});
  };
  send(0, 0, [](Episode& e) { e.design_hash = "other"; });
  send(0, 0, [](Episode& e) { e.policy_hash = "other"; });
  send(0, 0, [](Episode& e) { e.rewards[1] = NAN; });
  send(0, 0, [](Episode& e) { e.rewards.pop_back(); });
  send(0, 0, [](Episode& e) { e.actions[1] = e.actions[0]; });
  send(0, 0, [](Episode& e) { e.dead_end = true; });
  send(0, 2, [](Episode&) {});
  send(0, 1, [](Episode&) {});
  send(1, 1, [](Episode&) {});
  send(1, 0, [](Episode&) {});

  EpisodeValidator validator(&link, comm::Communicator::solo(), link);
  const auto episodes = validator.gather(policy, collector.policy(), [] { return false; });
  REQUIRE(episodes);
  for (const std::uint32_t i : {0, 1}) CHECK(encode((*episodes)[i]) == encode(collector.play(i)));
  CHECK(link.asked == std::vector<std::vector<std::uint32_t>>{{0, 1}, {0}});
  CHECK(validator.drops() == DropCounts{2, 1, 1, 1, 3});
  for (const char* part : {"shard: episode 0 is of another netlist", "a reward is nan",
                           "of step 1 is masked", "episode 1 came twice"}) {
    CHECK(link.warnings.find(part) != std::string::npos);
  }
}

TEST_CASE("an event record has the published bytes") {
  std::string hex;
  for (const char byte : scalar_record(1.0, 7, std::vector<Scalar>{{"a", 0.5}})) {
    hex += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
  }
  CHECK(hex == "1700000000000000e7cef81e09000000000000f03f10072a0a0a080a0161150000003f35e3065a");
}

TEST_CASE("gin's bindings of macros are read as Python reads them") {
  const auto bound = [](const std::string& text) {
    std::vector<NamedValue> values = read_gin_file(InputFile::from_text("a.gin", text));
    const MacroBindings bindings = take_macro_bindings(values);
    CHECK(values.empty());
    return bindings;
  };
  const MacroBindings found = bound(R"(
      create_placement_cost.macro_macro_y_spacing = 3.5
      create_placement_cost.fixed_macro_names_regex = [  # It's a comment.
          'a#\\[\d', r"b\\",
      ]
      create_placement_cost.blockages = [[0, 0, 4.0, 5, 1], (1, 2, 3, 4, 0.5)])");
  CHECK(found.spacing_um == Size{0, 3.5});
  CHECK(found.fixed_names == std::vector<std::string>{R"(a#\[[0-9])", R"(b\\)"});
  CHECK(found.blockages == std::vector<Blockage>{{{0, 0, 4, 5}, 1}, {{1, 2, 3, 4}, 0.5}});
  CHECK_FALSE(bound("c.blockages = None\nc.fixed_macro_names_regex = None").blockages);
  CHECK_THROWS_WITH(bound("c.blockages = [[0, 0, 1]]"), Contains("a.gin:1: expected a list of"));
  CHECK_THROWS_WITH(bound("c.blockages = [\n[0, 0, 1, 1, 1]"), Contains("closing bracket"));
  CHECK_THROWS_WITH(bound("c.fixed_macro_names_regex = ['a]"), Contains("closing quote"));
  CHECK_THROWS_WITH(bound("c.macro_macro_x_spacing = -1"), Contains("expected a spacing"));
}

TEST_CASE("gin files and node orders name the line of a fault") {
  TrainSettings settings;
  const auto gin = [&](const std::string& text) {
    assign(settings_of(settings), read_gin_file(InputFile::from_text("a.gin", text)));
  };
  gin("# A comment\r\nimport x\r\n\r\ntrain.num_epochs = 7  # More.\r\n"
      "a/b.CircuitEnv.std_cell_placer_mode='fd'\r\nAgent.use_gae = True");
  CHECK(settings.epochs == 7);
  CHECK(settings.rules.cell_placer == CellPlacer::kForceDirected);
  CHECK(settings.use_gae);
  CHECK_THROWS_WITH(gin("\ntrain.num_epochs = 0"), Contains("a.gin:2: --num-epochs: expected"));
  CHECK_THROWS_WITH(gin("epochs"), Contains("a.gin:1: expected a binding"));
  gin("ObservationConfig.max_num_nodes = 9000\ntrain.num_episodes_per_iteration = 1_024\n"
      "train.per_replica_batch_size = 1e3\ntrain.init_learning_rate = 4e-4");
  CHECK(settings.episodes == 1024);
  CHECK(settings.batch_size == 1000);
  CHECK(settings.learning_rate == 4e-4);
  CHECK_THROWS_WITH(gin("get_dreamplace_params.learning_rate = 1"), Contains("cannot honour"));
  CHECK_THROWS_WITH(gin("CoordinateDescentPlacer.node_order = 'random'"),
                    Contains("cannot honour"));
  CHECK_THROWS_WITH(gin("create_placement_cost.congestion_smooth_range=2"),
                    Contains("use --smooth"));

  const Design toy = testing::rl_toy();
  const auto order = [&](const std::string& text) {
    return read_node_order(InputFile::from_text("o", text), toy);
  };
  CHECK(order("d\r\n# Then\na_top\nb\n\n a\nc") == std::vector<NodeId>{3, 1, 0, 2});
  CHECK_THROWS_WITH(order("a\nx"), "o:2: expected the name of a node, found 'x'");
  CHECK_THROWS_WITH(order("a\na"), "o:2: 'a' comes twice");
  CHECK_THROWS_WITH(order("a\nb\nd"), "o: it lacks the macro 'c'");
}

}  // namespace
}  // namespace wireloom::rl
