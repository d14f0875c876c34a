#include "wireloom/partition/legacy_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "wireloom/base/error.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::partition {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kUsages = {{
    {"shmetis", "FILE [FIX] K UBfactor"},
    {"hmetis", "FILE [FIX] K UBfactor Nruns CType RType Vcycle Reconst dbglvl"},
    {"khmetis", "FILE K UBfactor Nruns CType OType Vcycle dbglvl"},
    {"gpmetis",
     "[-ptype=kway|rb] [-objtype=cut|vol] [-ufactor=U] [-seed=S] [-ncuts=N] [-tpwgts=FILE] FILE K"},
}};

const auto* find_usage(std::string_view program) {
  return std::ranges::find_if(kUsages, [&](const auto& entry) { return entry.first == program; });
}

std::int64_t integer(std::string_view what, std::string_view text, std::int64_t min,
                     std::int64_t max = std::numeric_limits<std::int32_t>::max()) {
  const std::optional<std::int64_t> value = parse_number<std::int64_t>(text);
  if (!value || *value < min || *value > max) {
    throw UsageError(
        fmt::format("expected {} in {}..{}, found {}", what, min, max, quote_excerpt(text)));
  }
  return *value;
}

double percentage(std::string_view text) {
  const std::optional<double> value = parse_number<double>(text);
  if (!value) throw UsageError("expected UBfactor as a number, found " + quote_excerpt(text));
  return *value;
}

/// The arguments that all four programs have in common.
Translation basic_call(const std::string& file, std::string_view k, std::string_view format) {
  const std::int64_t blocks = integer("K", k, 1);
  return {{file, fmt::format("--format={}", format), fmt::format("--blocks={}", blocks),
           fmt::format("--output={}.part.{}", file, blocks)},
          {}};
}

std::string preset_for_runs(std::string_view runs) {
  const std::int64_t count = integer("Nruns", runs, 1);
  if (count == 1) return "--preset=fast";
  return count < 50 ? "--preset=default" : "--preset=best";
}

/// `numbers` is how many arguments follow the files.
Translation translate_hmetis(std::span<const std::string> arguments, std::size_t numbers) {
  if (arguments.size() != numbers + 1 && arguments.size() != numbers + 2) {
    throw UsageError("wrong number of arguments");
  }
  const auto values = arguments.last(numbers);
  Translation call = basic_call(arguments[0], values[0], "hmetis");
  if (arguments.size() == numbers + 2) call.arguments.push_back("--fixed=" + arguments[1]);
  call.arguments.push_back(fmt::format("--ubfactor={}", percentage(values[1])));
  bool keeps_cut_nets = false;
  if (numbers > 2) {
    call.arguments.push_back(preset_for_runs(values[2]));
    integer("CType", values[3], 1, 5);
    integer("RType", values[4], 1, 3);
    integer("Vcycle", values[5], 0, 3);
    keeps_cut_nets = integer("Reconst", values[6], 0, 1) == 1;
    integer("dbglvl", values[7], 0);
  }
  call.arguments.emplace_back(keeps_cut_nets ? "--objective=km1" : "--objective=cut");
  return call;
}

Translation translate_khmetis(std::span<const std::string> arguments) {
  if (arguments.size() != 8) throw UsageError("wrong number of arguments");
  Translation call = basic_call(arguments[0], arguments[1], "hmetis");
  call.arguments.push_back(fmt::format("--imbalance={}", percentage(arguments[2]) / 100));
  call.arguments.push_back(preset_for_runs(arguments[3]));
  integer("CType", arguments[4], 1, 5);
  const bool is_cut = integer("OType", arguments[5], 1, 2) == 1;
  integer("Vcycle", arguments[6], 0, 3);
  integer("dbglvl", arguments[7], 0);
  call.arguments.emplace_back(is_cut ? "--objective=cut" : "--objective=soed");
  return call;
}

/// gpmetis's options by name, and its other arguments.
class GpmetisArguments {
 public:
  explicit GpmetisArguments(std::span<const std::string> arguments) {
    constexpr std::array<std::string_view, 6> kSwitches = {"contig",   "minconn", "no2hop",
                                                           "nooutput", "ondisk",  "dropedges"};
    constexpr std::array<std::string_view, 13> kValued = {
        "ptype", "objtype", "ufactor", "ubvec", "seed",   "ncuts", "tpwgts",
        "niter", "niparts", "ctype",   "rtype", "iptype", "dbglvl"};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& argument = arguments[i];
      if (!argument.starts_with('-')) {
        positional.push_back(argument);
        continue;
      }
      const std::size_t start = argument.starts_with("--") ? 2 : 1;
      const std::size_t equals = argument.find('=');
      const std::string name = argument.substr(start, equals - start);
      if (std::ranges::count(kSwitches, name) > 0) {
        options_[name];
      } else if (std::ranges::count(kValued, name) == 0) {
        throw UsageError("unknown option " + quote_excerpt(argument));
      } else if (equals != std::string::npos) {
        options_[name] = argument.substr(equals + 1);
      } else if (++i < arguments.size()) {
        options_[name] = arguments[i];
      } else {
        throw UsageError(argument + " needs a value");
      }
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return options_.contains(name); }
  [[nodiscard]] std::string value(const std::string& name, const std::string& otherwise) const {
    return has(name) ? options_.at(name) : otherwise;
  }
  /// Whether an option with two possible values has the one that is not its default.
  [[nodiscard]] bool is(const std::string& name, const std::string& other,
                        const std::string& usual) const {
    const std::string given = value(name, usual);
    if (given != usual && given != other) {
      throw UsageError(
          fmt::format("expected -{}={}|{}, found {}", name, usual, other, quote_excerpt(given)));
    }
    return given == other;
  }

  std::vector<std::string> positional;

 private:
  std::map<std::string, std::string> options_;
};

Translation translate_gpmetis(std::span<const std::string> arguments) {
  const GpmetisArguments given(arguments);
  if (given.positional.size() != 2) throw UsageError("expected a file and the number of blocks");
  Translation call = basic_call(given.positional[0], given.positional[1], "metis");
  const auto add = [&](std::string argument) { call.arguments.push_back(std::move(argument)); };
  if (given.has("nooutput")) call.arguments.back() = "--output=/dev/null";

  const bool is_recursive = given.is("ptype", "rb", "kway");
  double ufactor = integer("-ufactor", given.value("ufactor", is_recursive ? "1" : "30"), 0);
  if (given.has("ubvec")) {
    const std::optional<double> ratio = parse_number<double>(trim(given.value("ubvec", "")));
    if (!ratio || *ratio < 1) throw UsageError("expected -ubvec as one number, 1 or more");
    ufactor = (*ratio - 1) * 1000;
  }
  add(fmt::format("--ufactor={}", ufactor));
  add(given.is("objtype", "vol", "cut") ? "--objective=volume" : "--objective=cut");
  add(integer("-ncuts", given.value("ncuts", "1"), 1) == 1 ? "--preset=fast" : "--preset=default");
  // METIS takes -1 for its default seed.
  const std::int64_t seed = integer("-seed", given.value("seed", "-1"), -1);
  if (seed >= 0) add(fmt::format("--seed={}", seed));
  if (given.has("tpwgts")) add("--target-weights=" + given.value("tpwgts", ""));
  if (given.has("contig"))
    call.warnings.emplace_back("-contig is ignored: a block may be in pieces");
  if (given.has("minconn")) call.warnings.emplace_back("-minconn is ignored");
  return call;
}

}  // namespace

bool is_legacy_program(std::string_view name) { return find_usage(name) != kUsages.end(); }

Translation translate_legacy(std::string_view program, std::span<const std::string> arguments) {
  if (arguments.size() == 1 && arguments[0] == "--version") return {{arguments[0]}, {}};
  try {
    if (program == "gpmetis") return translate_gpmetis(arguments);
    if (program == "khmetis") return translate_khmetis(arguments);
    return translate_hmetis(arguments, program == "hmetis" ? 8 : 2);
  } catch (const UsageError& error) {
    throw UsageError(
        fmt::format("{}\nusage: {} {}", error.what(), program, find_usage(program)->second));
  }
}

std::string legacy_summary(std::string_view program, const Instance& instance, const Blocks& blocks,
                           const Metrics& metrics) {
  if (program != "gpmetis") {
    return fmt::format("{:>30} {:9}\n{:>30} {:9}\n", "Hyperedge Cut:", metrics.cut,
                       "Sum of External Degrees:", metrics.soed());
  }
  const auto k = static_cast<BlockId>(metrics.block_weights.size());
  const Weight volume =
      evaluate(neighbourhoods(instance.hypergraph, instance.sizes), blocks, k).km1;
  return fmt::format(" - Edgecut: {}, communication volume: {}.\n", metrics.cut, volume);
}

}  // namespace wireloom::partition
