// What changes a Brain between runs, and its saved states.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "wireloom/base/random.h"
#include "wireloom/base/threads.h"
#include "wireloom/snn/dtb/brain.h"
#include "wireloom/snn/dtb/together.h"
#include "wireloom/snn/engine/bytes.h"
#include "wireloom/snn/engine/checkpoint.h"

namespace wireloom::snn::dtb {
namespace {

constexpr std::uint64_t kGammaStream = 0x67616D6D61;
constexpr std::size_t kDrawsInAStream = 4096;
constexpr std::string_view kNotesStart = "wireloom dtb parameters 1\n";

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000). The rate is 1.
double draw_standard_gamma(double shape, RandomStream& random) {
  if (shape < 1) {
    const double boost = std::pow(random.uniform(), 1 / shape);
    return draw_standard_gamma(shape + 1, random) * boost;
  }
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double x = normal_from_word(random.next32());
    const double root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = random.uniform();
    if (u < 1 - 0.0331 * x * x * x * x) return d * v;
    if (std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

[[noreturn]] void refuse(const PopulationModel& population, std::string_view fault) {
  throw UsageError(
      fmt::format("population {} of block {}: {}", population.id, population.block, fault));
}

void pack_parameters(const Parameters& parameters, ByteWriter& out) {
  for (const PropertyValues& property : parameters.properties) out.put_array(property.values);
  for (const std::optional<CurrentValues>& current : parameters.currents) {
    out.put_array(current ? std::span<const double>(*current) : std::span<const double>());
  }
}

Parameters unpack_parameters(ByteReader& in, const PopulationModel& population) {
  Parameters parameters;
  for (PropertyValues& property : parameters.properties) {
    property.values = in.get_array<double>();
    if (!property.is_uniform() && property.values.size() != population.size) {
      refuse(population, "the saved state is of another size");
    }
  }
  for (std::optional<CurrentValues>& current : parameters.currents) {
    const std::vector<double> values = in.get_array<double>();
    if (values.size() != CurrentValues().size()) continue;
    std::ranges::copy(values, current.emplace().begin());
  }
  return parameters;
}

}  // namespace

bool Brain::leads(std::uint32_t population) const {
  return simulation_->owners()[tables_.populations[population]->first] == world_.rank();
}

PropertyValues& Brain::stage(Staged& staged, std::uint32_t population, int property) const {
  const PropertyValues& now = tables_.populations[population]->parameters.properties[property];
  return staged.try_emplace({population, property}, now).first->second;
}

void Brain::commit(Staged& staged) {
  together(world_, [&] {
    for (const auto& [place, property] : staged) {
      for (const double value : property.values) {
        if (is_allowed(place.second, value)) continue;
        refuse(*tables_.populations[place.first], property_fault(place.second, value));
      }
    }
  });
  std::map<std::uint32_t, Changes> changes;
  for (auto& [place, property] : staged) {
    tables_.populations[place.first]->parameters.properties[place.second] = std::move(property);
    changes[place.first].properties.set(place.second);
  }
  refresh(changes);
}

void Brain::refresh(const std::map<std::uint32_t, Changes>& changes) {
  simulation_->part();
  constexpr std::size_t kPiecesForAThread = 4;
  parallel_chunks(groups_.size(), groups_.size() / (kPiecesForAThread * threads_) + 1, threads_,
                  [&](std::size_t first, std::size_t end, int /*worker*/) {
                    for (; first < end; ++first) {
                      const auto found = changes.find(groups_[first].first);
                      if (found != changes.end()) groups_[first].second->refresh(found->second);
                    }
                  });
  or_fatal([&] { simulation_->part_changed(); });
}

void Brain::change(std::span<const NeuronChange> changes) {
  Staged staged;
  for (const NeuronChange& change : changes) {
    const std::uint32_t index = tables_.blueprint.population_of(change.neuron);
    const PopulationModel& population = *tables_.populations[index];
    if (!population.loaded) continue;
    std::vector<double>& values = stage(staged, index, change.property).values;
    values.resize(population.size, double{values[0]});
    values[change.neuron - population.first] = change.value;
  }
  commit(staged);
}

void Brain::draw_gamma(const PopulationChange& change, std::size_t index,
                       PropertyValues& out) const {
  if (change.value == 0) return out.values.assign(1, 0);
  const PopulationModel& population = *tables_.populations[change.population];
  out.values.resize(population.size);
  parallel_chunks(
      population.size, kDrawsInAStream, threads_,
      [&](std::size_t first, std::size_t end, int /*worker*/) {
        RandomStream random(population.context.seed, {kGammaStream, gamma_calls_, index, first});
        for (; first < end; ++first) {
          out.values[first] = draw_standard_gamma(change.value, random) / change.rate;
        }
      });
}

std::vector<std::vector<float>> Brain::change(std::span<const PopulationChange> changes,
                                              bool report) {
  using Kind = PopulationChange::Kind;
  Staged staged;
  bool draws = false;
  for (const PopulationChange& change : changes) {
    const PopulationModel& population = *tables_.populations[change.population];
    draws |= change.kind == Kind::kDrawGamma;
    if (change.kind == Kind::kDrawGamma && change.value != 0 &&
        !(change.value > 0 && change.rate > 0 && std::isfinite(change.value + change.rate))) {
      refuse(population, fmt::format("there is no gamma distribution of shape {:g} and rate {:g}",
                                     change.value, change.rate));
    }
    if (!population.loaded) continue;
    PropertyValues& property = stage(staged, change.population, change.property);
    if (change.kind == Kind::kAssign) property.values = std::vector{change.value};
    if (change.kind == Kind::kDrawGamma) draw_gamma(change, &change - changes.data(), property);
    if (change.kind != Kind::kMultiply) continue;
    for (double& value : property.values) value *= change.value;
  }
  commit(staged);
  gamma_calls_ += draws ? 1 : 0;
  if (!report) return {};

  ByteWriter own;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (!leads(changes[i].population)) continue;
    const PopulationModel& population = *tables_.populations[changes[i].population];
    const PropertyValues& property = population.parameters.properties[changes[i].property];
    std::vector<float> values(population.size);
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = static_cast<float>(property[n]);
    own.put(i);
    own.put_array(values);
  }
  std::vector<std::vector<float>> results(changes.size());
  for (const std::string& bytes : world_.gather(std::move(own.bytes))) {
    for (ByteReader in(bytes); !in.at_end();) {
      std::vector<float>& values = results[in.get<std::size_t>()];
      values = in.get_array<float>();
    }
  }
  return results;
}

void Brain::change(std::span<const CurrentChange> changes) {
  for (const CurrentChange& change : changes) {
    const std::string fault = current_fault(change.current, change.values);
    if (!fault.empty()) refuse(*tables_.populations[change.population], fault);
  }
  std::map<std::uint32_t, Changes> changed;
  for (const CurrentChange& change : changes) {
    tables_.populations[change.population]->parameters.currents[change.current] = change.values;
    changed[change.population].restarted.set(change.current, change.current != kBackground);
  }
  refresh(changed);
}

void Brain::save(const std::string& path) {
  ByteWriter own;
  for (std::uint32_t p = 0; p < tables_.populations.size(); ++p) {
    if (leads(p)) pack_parameters(tables_.populations[p]->parameters, own);
  }
  ByteWriter notes{std::string(kNotesStart)};
  notes.put(gamma_calls_);
  // Ranks hold the neurons in order, so the populations come in order too.
  for (const std::string& bytes : world_.gather(std::move(own.bytes))) notes.bytes += bytes;
  together(world_, [&] { write_checkpoint(path, *simulation_, notes.bytes); });
}

void Brain::load(const std::string& path) {
  std::optional<Checkpoint> checkpoint;
  std::map<std::uint32_t, Parameters> parameters;
  std::uint64_t gamma_calls = 0;
  together(world_, [&] {
    const std::string_view notes = checkpoint.emplace(InputFile(path), tables_.blueprint).notes();
    if (!notes.starts_with(kNotesStart)) throw InputError({path}, "snn-serve did not save this");
    ByteReader in(notes.substr(kNotesStart.size()));
    gamma_calls = in.get<std::uint64_t>();
    for (std::uint32_t p = 0; p < tables_.populations.size(); ++p) {
      Parameters saved = unpack_parameters(in, *tables_.populations[p]);
      if (tables_.populations[p]->loaded) parameters[p] = std::move(saved);
    }
  });
  std::map<std::uint32_t, Changes> everything;
  for (auto& [population, saved] : parameters) {
    tables_.populations[population]->parameters = std::move(saved);
    everything[population].properties.set();
  }
  gamma_calls_ = gamma_calls;
  refresh(everything);
  or_fatal([&] { checkpoint->restore(*simulation_); });
}

}  // namespace wireloom::snn::dtb
