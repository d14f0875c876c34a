#pragma once

// The flags that rl-learn, rl-collect and rl-eval share. They have Circuit Training's names.

#include <algorithm>
#include <deque>

#include "design_flags.h"
#include "wireloom/cost/scorecard.h"
#include "wireloom/rl/gin.h"
#include "wireloom/rl/stage.h"

namespace wireloom::tools {

/// The designs and the run's folder.
struct RunFlags {
  std::vector<std::string> netlists;
  std::vector<std::string> placements;
  StatedSettings stated;
  std::optional<std::string> root;
  std::uint64_t seed = 111;
  std::optional<int> sequence_length;
  std::optional<int> task_id;

  void add_flags(cli::Command& command) {
    command.option("--netlist-file FILE", netlists, "netlist.pb.txt");
    command.option("--init-placement FILE", placements, "its .plc, which is optional");
    command.option("--root-dir DIR", root, "the run lives in DIR/SEED");
    command.option("--global-seed,--seed N", seed, "names the run, and seeds it",
                   cli::kNotNegative);
    command.option("--sequence-length,--max-sequence-length N", sequence_length,
                   "check that the movable hard macros are N - 1");
    command.option("--task-id N", task_id, "picks a collector's servers; other jobs ignore it",
                   cli::kNotNegative);
    add_setting_flags(command, stated);
    add_shape_flag(command, stated);
    command.flag("--logtostderr,--alsologtostderr", ignored_, "messages go there in any case");
  }

  [[nodiscard]] std::vector<rl::Task> load(Monitor& monitor) const {
    if (netlists.empty()) throw UsageError("--netlist-file is required");
    if (!placements.empty() && placements.size() != netlists.size()) {
      throw UsageError(fmt::format("give --init-placement for each of the {} or for none",
                                   counted(netlists.size(), "netlist")));
    }
    std::vector<rl::Task> tasks;
    for (std::size_t i = 0; i < netlists.size(); ++i) {
      formats::DesignSource source{netlists[i], {}, stated};
      if (!placements.empty() && !placements[i].empty()) source.plc = placements[i];
      tasks.emplace_back(formats::load_design(source, monitor), netlists[i]);
    }
    return tasks;
  }

  /// Circuit Training's sequence has a step for each movable hard macro, and one more.
  void check_sequence_length(std::size_t macros) const {
    if (!sequence_length || std::cmp_equal(*sequence_length, macros + 1)) return;
    throw UsageError(fmt::format("--sequence-length is {}, but {} make{} it {}; it can be left out",
                                 *sequence_length, counted(macros, "movable hard macro"),
                                 macros == 1 ? "s" : "", macros + 1));
  }

  [[nodiscard]] rl::Task load_one(Monitor& monitor) const {
    if (netlists.size() > 1) throw UsageError("give one --netlist-file");
    return std::move(load(monitor)[0]);
  }

 private:
  bool ignored_ = false;
};

/// Settings from flags and from gin. They are kept as text until the defaults are known.
class SettingFlags {
 public:
  /// `offered` must last; its values are the defaults that --help shows.
  void add_flags(cli::Command& command, const std::vector<rl::Setting>& offered) {
    for (const rl::Setting& setting : offered) {
      const std::string name(setting.name);
      const std::string help(setting.help);
      if (setting.word.empty()) {
        Switch& own = switches_.emplace_back(name, setting.get() == "true");
        command.flag("--" + name, own.on, own.on ? help + " (default; =false turns it off)" : help);
        continue;
      }
      const auto parse = [this, name, &setting](std::string_view text) {
        setting.set(text);
        flags_.push_back({name, std::string(text)});
      };
      command.custom(fmt::format("--{} {}", name, setting.word), help, parse, [&setting] {
        if (setting.get().empty()) return Json();
        const std::optional<double> number = parse_number<double>(setting.get());
        return number ? Json(*number) : Json(setting.get());
      });
    }
    command.option("--gin-file FILE", gin_files_, "settings in Circuit Training's form");
    command.option("--gin-bindings TEXT", gin_bindings_, "one of them: train.num_epochs=4");
  }

  /// Gin files, then bindings, then flags.
  [[nodiscard]] std::vector<rl::NamedValue> values(cli::Command& command) const {
    std::vector<rl::NamedValue> all;
    for (const std::string& path : gin_files_) {
      std::ranges::move(rl::read_gin_file(InputFile(path, command.monitor())),
                        std::back_inserter(all));
    }
    for (const std::string& binding : gin_bindings_) {
      if (const auto value = rl::parse_gin_binding(binding)) all.push_back(*value);
    }
    all.insert(all.end(), flags_.begin(), flags_.end());
    for (const auto& [name, on] : switches_) {
      if (command.given("--" + name)) all.push_back({name, on ? "true" : "false"});
    }
    return all;
  }

 private:
  struct Switch {
    Switch(std::string flag, bool initial) : name(std::move(flag)), on(initial) {}

    std::string name;
    bool on;
  };

  std::deque<Switch> switches_;
  std::vector<rl::NamedValue> flags_;
  std::vector<std::string> gin_files_;
  std::vector<std::string> gin_bindings_;
};

/// For a job that takes its rules from a policy: throws unless those that the user gave agree.
inline void check_rules(rl::Rules actual, std::span<const rl::NamedValue> given) {
  rl::Rules wanted = actual;
  const std::vector<rl::Setting> asked = rl::settings_of(wanted);
  for (const rl::NamedValue& value : given) {
    if (std::ranges::find(asked, value.name, &rl::Setting::name) != asked.end()) {
      rl::assign(asked, {&value, 1});
    }
  }
  if (actual.policy == rl::PolicyKind::kSmall) wanted.cell_placer = actual.cell_placer;
  const std::vector<rl::Setting> found = rl::settings_of(actual);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (asked[i].get() == found[i].get()) continue;
    throw UsageError(fmt::format("--{} is {}, but the policy was trained with {}", found[i].name,
                                 asked[i].get(), found[i].get()));
  }
}

inline void write_placement(OutputFile out, const rl::Task& task, const rl::Finished& finished,
                            std::uint64_t train_step) {
  Design design = task.design;
  design.placement = rl::placement_of(design, finished.poses);
  const cost::Cost& cost = finished.after;
  formats::write_plc(
      out, design,
      {.source = task.name,
       .figures = {{cost.wirelength_um, cost.wirelength, cost.density, cost.congestion}},
       .comments = {fmt::format("Train step : {}", train_step)}});
  out.commit();
}

inline Json figures_of(const rl::Finished& finished, const cost::Weights& weights) {
  return cost::to_json(finished.after, weights)
      .set("before_finishing", cost::to_json(finished.before, weights));
}

inline std::string describe(const rl::Finished& finished, const cost::Weights& weights) {
  return fmt::format("proxy cost {}; before finishing {:.4f}",
                     cost::describe(finished.after, weights), finished.before.proxy(weights));
}

}  // namespace wireloom::tools
