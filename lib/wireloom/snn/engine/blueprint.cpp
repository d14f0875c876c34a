#include "wireloom/snn/engine/blueprint.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/snn/connect/draw.h"
#include "wireloom/snn/connect/projections.h"
#include "wireloom/snn/models/registry.h"
#include "wireloom/snn/network/time_grid.h"

namespace wireloom::snn {
namespace {

/// The timing is that of NEST's generators.
Drive make_drive(const Input& input, const TimeGrid& grid) {
  const std::int64_t delay = grid.steps(input.delay_ms);
  const std::int64_t start = grid.steps(input.start_ms);
  const std::int64_t stop = grid.steps(input.stop_ms);
  Drive drive{.kind = input.kind, .amount = input.weight};
  if (input.kind == Input::Kind::kDc) {
    drive.amount = input.amplitude_pa;
    drive.first_step = std::max<std::int64_t>(start, 1) + delay;
    drive.end_step = stop + delay;
  } else if (input.kind == Input::Kind::kPoisson) {
    const double step_s = grid.ms(1) / 1000;
    if (!(input.rate_hz * step_s <= PoissonTable::kMaxMean)) {
      input.origin.fail(fmt::format("the rate exceeds {} Hz", PoissonTable::kMaxMean / step_s));
    }
    drive.table = PoissonTable(input.rate_hz * step_s);
    drive.first_step = start + delay + 1;
    drive.end_step = stop + delay + 1;
  } else {
    for (const double ms : input.times_ms) drive.steps.push_back(grid.steps(ms) + delay - 1);
  }
  return drive;
}

void add_drives(const Network& network, Blueprint& blueprint) {
  // By name, since the order of floating-point sums must not depend on the order in the file.
  std::vector<const Input*> inputs;
  inputs.reserve(network.inputs.size());
  for (const Input& input : network.inputs) inputs.push_back(&input);
  std::ranges::stable_sort(inputs, {}, &Input::name);
  for (const Input* input : inputs) {
    Drive drive = make_drive(*input, TimeGrid(network.dt_ms));
    const std::uint64_t key = stream_key(network.seed, "input", input->name);
    for (const std::uint32_t index : input->targets) {
      Blueprint::Population& population = blueprint.populations[index];
      const InputShape shape = population.model->input_shape();
      if (shape.lanes() == 0) input->origin.fail(population.name + " takes no input");
      drive.lane = shape.lane(input->receptor, input->weight);
      drive.stream = stream_key(key, "population", population.name);
      population.drives.push_back(drive);
    }
  }
}

void check_pairs(const Network& network, const Projection& projection, const Blueprint& blueprint) {
  const EdgeList* edges = projection.edges.get();
  if (edges != nullptr ? edges->second_weight.empty() : !projection.second_weight) return;
  if (projection.stdp) projection.origin.fail("a plastic synapse has only one weight");
  const auto check = [&](std::uint32_t population, std::uint8_t receptor) {
    if (blueprint.populations[population].model->input_shape().width != 2 ||
        (receptor != kReceptorBySign && receptor % 2 != 0)) {
      projection.origin.fail(fmt::format(
          "a second weight needs a model with pairs of receptors, and the first of a pair; {} "
          "has none for it",
          network.populations[population].name));
    }
  };
  if (edges == nullptr) {
    for (const std::uint32_t target : projection.targets) check(target, projection.receptor);
    return;
  }
  for (std::size_t i = 0; i < edges->size(); ++i) {
    check(network.population_of(edges->target[i]),
          edges->receptor.empty() ? projection.receptor : edges->receptor[i]);
  }
}

}  // namespace

std::uint32_t Blueprint::population_of(NeuronId neuron) const {
  return std::ranges::upper_bound(populations, neuron, {},
                                  [](const Population& p) { return p.neurons.end; }) -
         populations.begin();
}

double Blueprint::expected_synapses() const {
  double count = 0;
  for (const auto& source : synapses) count += source->description().expected_synapses;
  return count;
}

Blueprint make_blueprint(const Network& network, Precision precision) {
  Blueprint blueprint{
      .dt_ms = network.dt_ms, .precision = precision, .fingerprint = network.fingerprint()};
  for (const Population& population : network.populations) {
    blueprint.populations.push_back(
        {population.name,
         {population.first, population.first + population.size},
         make_model(population, {network.dt_ms, network.seed, precision})});
  }
  add_drives(network, blueprint);
  for (const Projection& projection : network.projections) {
    check_pairs(network, projection, blueprint);
    blueprint.synapses.push_back(make_synapse_source(network, projection, precision));
  }
  return blueprint;
}

}  // namespace wireloom::snn
