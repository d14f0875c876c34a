#pragma once

// The flags that rl-learn, rl-collect and rl-eval share. They have Circuit Training's names.

#include <algorithm>
#include <deque>

#include "design_flags.h"
#include "physical_flags.h"
#include "wireloom/rl/gin.h"
#include "wireloom/rl/jobs/tasks.h"

namespace wireloom::tools {

/// The designs and the run's folder.
struct RunFlags {
  rl::TaskSources sources;
  std::vector<rl::NamedValue> presets;
  std::optional<std::string> root;
  std::uint64_t seed = 111;
  std::optional<int> sequence_length;
  std::optional<int> task_id;

  /// `preset_names` are joined by '|'.
  void add_flags(cli::Command& command, const std::string& preset_names = "circuit-training") {
    command.option("--netlist-file FILE", sources.netlists, "netlist.pb.txt");
    command.option("--init-placement FILE", sources.placements, "its .plc, which is optional");
    command.option("--root-dir DIR", root, "the run lives in DIR/SEED");
    command.option("--global-seed,--seed N", seed, "names the run, and seeds it",
                   cli::kNotNegative);
    command.option("--sequence-length,--max-sequence-length N", sequence_length,
                   "check that the movable hard macros are N - 1");
    command.option("--task-id N", task_id, "picks a collector's servers; other jobs ignore it",
                   cli::kNotNegative);
    add_setting_flags(command, sources.settings);
    add_shape_flag(command, sources.settings);
    command.custom("--preset " + preset_names, "settings of Circuit Training; see wireloom-rl(7)",
                   [this, preset_names](std::string_view name) {
                     if (std::ranges::count(split(preset_names, '|'), name) == 0) {
                       throw UsageError(
                           fmt::format("expected {}, found {}", preset_names, quote_excerpt(name)));
                     }
                     presets = rl::preset(name);
                     sources.settings.circuit_training = name == "circuit-training";
                   });
    physical_.add_flags(command);
    add_pair_flag<double>(command, "--macro-spacing X,Y", sources.spacing_um,
                          "least gap between two macros, along x or else y", {0, kMaxMagnitude});
    command.flag("--logtostderr,--alsologtostderr", ignored_, "messages go there in any case");
  }

  [[nodiscard]] std::vector<rl::Task> load(std::vector<rl::NamedValue>& given,
                                           Monitor& monitor) const {
    rl::TaskSources all = sources;
    all.floorplan = physical_.floorplan(monitor);
    return rl::load_tasks(all, given, monitor);
  }

  /// Circuit Training's sequence has a step for each movable hard macro, and one more.
  void check_sequence_length(std::size_t macros) const {
    if (!sequence_length || std::cmp_equal(*sequence_length, macros + 1)) return;
    throw UsageError(fmt::format("--sequence-length is {}, but {} make{} it {}; it can be left out",
                                 *sequence_length, counted(macros, "movable hard macro"),
                                 macros == 1 ? "s" : "", macros + 1));
  }

  [[nodiscard]] rl::Task load_one(std::vector<rl::NamedValue>& given, Monitor& monitor) const {
    if (sources.netlists.size() > 1) throw UsageError("give one --netlist-file");
    return std::move(load(given, monitor)[0]);
  }

 private:
  PhysicalFlags physical_;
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

  /// A preset's, then gin files, then bindings, then flags.
  [[nodiscard]] std::vector<rl::NamedValue> values(
      cli::Command& command, const std::vector<rl::NamedValue>& preset) const {
    std::vector<rl::NamedValue> all = preset;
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

}  // namespace wireloom::tools
