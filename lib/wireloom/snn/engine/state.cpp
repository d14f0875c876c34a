#include "wireloom/snn/engine/state.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "wireloom/snn/engine/bytes.h"

namespace wireloom::snn {
namespace {

enum class Section : std::uint32_t { kNeurons, kSpikes, kPlasticTable, kPlasticEvents };

struct SavedSynapse {
  NeuronId source;
  NeuronId target;
  std::uint64_t delay;
  double weight;
  double progress;
  PlasticTable::Trace last_sent;

  [[nodiscard]] auto ends() const { return std::tie(source, target, delay); }
};

struct SavedTrace {
  std::uint64_t neuron;
  PlasticTable::Trace trace;
};

struct SavedEvent {
  std::int64_t step;
  NeuronId target;
  std::uint32_t lane;
  double weight;
};

void require(bool condition) {
  if (!condition) throw DamagedBytes();
}

/// By record.
std::vector<SavedSynapse> synapses_of(const Shard& shard, const PlasticTable& plastic) {
  const Table& table = plastic.table;
  std::vector<SavedSynapse> synapses;
  synapses.reserve(table.size());
  for (NeuronId row = 0; row < table.kind.sources.size(); ++row) {
    const NeuronId source = table.kind.sources.first + row;
    table.for_each_run(source, [&](std::uint64_t first, std::uint64_t end, std::uint32_t delay) {
      for (std::uint64_t i = first; i < end; ++i) {
        synapses.push_back({source, shard.neurons[plastic.target[i]], delay, table.weight(i),
                            plastic.progress[i], plastic.last_sent[row]});
      }
    });
  }
  return synapses;
}

void save_plastic(const Shard& shard, const PlasticTable& plastic, ByteWriter& out) {
  out.put(Section::kPlasticTable);
  out.put(plastic.origin);
  out.put_block(bytes_of(synapses_of(shard, plastic)));
  std::vector<SavedTrace> traces;
  for (std::size_t i = 0; i < plastic.history.size(); ++i) {
    for (const auto& trace : plastic.history[i]) traces.push_back({shard.neurons[i], trace});
  }
  out.put_block(bytes_of(traces));
}

class Loader {
 public:
  Loader(const Blueprint& blueprint, std::int64_t step, Part& part)
      : blueprint_(blueprint), step_(step), part_(part) {
    in_flight_.plastic.resize(part.shards.size());
  }

  void read(ByteReader in) {
    while (!in.at_end()) {
      switch (in.get<Section>()) {
        case Section::kNeurons: read_neurons(in); break;
        case Section::kSpikes: append_values(in_flight_.spikes, in.get_block()); break;
        case Section::kPlasticTable: read_plastic(in); break;
        case Section::kPlasticEvents: read_events(in); break;
        default: throw DamagedBytes();
      }
    }
  }

  InFlight finish() {
    require(neurons_ == part_.place.size());
    for (const Spike& spike : in_flight_.spikes) {
      require(spike.neuron < part_.place.size() && spike.stamp > 0 && spike.stamp <= step_);
    }
    std::ranges::sort(in_flight_.spikes);
    for (std::uint32_t index = 0; index < part_.shards.size(); ++index) {
      Shard& shard = part_.shards[index];
      for (PlasticTable& table : shard.plastic)
        restore(plastic_[{index, table.origin}], shard, table);
    }
    return std::move(in_flight_);
  }

 private:
  struct SavedTable {
    std::vector<SavedSynapse> synapses;
    std::vector<SavedTrace> traces;
  };

  [[nodiscard]] bool is_trace(const PlasticTable::Trace& trace) const {
    return trace.stamp >= 0 && trace.stamp <= step_ && trace.value >= 0 && trace.value < 0x1p62;
  }

  [[nodiscard]] bool fits_a_sum(double weight) const {
    return std::abs(weight) * part_.sums.scale < 0x1p62;
  }

  void read_neurons(ByteReader& in) {
    const auto population = in.get<std::uint32_t>();
    require(population < blueprint_.populations.size());
    const NeuronRange range = blueprint_.populations[population].neurons;
    const auto members = in.get_array<std::uint32_t>();
    std::vector<std::string_view> saved;
    for (auto left = in.get<std::uint32_t>(); left > 0; --left) saved.push_back(in.get_block());
    neurons_ += members.size();
    const Slice* slice = nullptr;
    std::vector<Column> columns;
    for (std::size_t i = 0; i < members.size(); ++i) {
      require(members[i] < range.size());
      const Part::Address at = part_.find(range.first + members[i]);
      if (at.slice == nullptr) continue;
      if (std::exchange(slice, at.slice) != at.slice) columns = slice->group->state();
      require(columns.size() == saved.size());
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const std::size_t bytes = columns[k].element_bytes;
        require(saved[k].size() == bytes * members.size());
        std::memcpy(static_cast<char*>(columns[k].data) + at.index * bytes,
                    saved[k].data() + i * bytes, bytes);
      }
    }
  }

  void read_plastic(ByteReader& in) {
    const auto origin = in.get<std::uint32_t>();
    for (const SavedSynapse& synapse : in.get_array<SavedSynapse>()) {
      const Part::Address at = part_.find(synapse.target);
      if (at.slice != nullptr) plastic_[{at.shard, origin}].synapses.push_back(synapse);
    }
    for (SavedTrace saved : in.get_array<SavedTrace>()) {
      require(is_trace(saved.trace));
      const Part::Address at = part_.find(static_cast<NeuronId>(saved.neuron));
      if (at.slice == nullptr) continue;
      saved.neuron = at.slice->first + at.index;
      plastic_[{at.shard, origin}].traces.push_back(saved);
    }
  }

  void read_events(ByteReader& in) {
    for (const SavedEvent& event : in.get_array<SavedEvent>()) {
      const Part::Address at = part_.find(event.target);
      if (at.slice == nullptr) continue;
      require(event.lane < at.slice->shape.lanes() && !part_.shards[at.shard].plastic.empty() &&
              event.step >= step_ && fits_a_sum(event.weight));
      in_flight_.plastic[at.shard].push_back(
          {event.step, at.slice->slot(at.index, event.lane), event.weight});
    }
  }

  // Synapses with the same ends and delay are in the same order in every split.
  void restore(SavedTable& saved, const Shard& shard, PlasticTable& plastic) const {
    const std::vector<SavedSynapse> own = synapses_of(shard, plastic);
    require(own.size() == saved.synapses.size());
    std::vector<std::uint64_t> records(own.size());
    for (std::uint64_t i = 0; i < records.size(); ++i) records[i] = i;
    std::ranges::stable_sort(records, {}, [&](std::uint64_t i) { return own[i].ends(); });
    std::ranges::stable_sort(saved.synapses, {}, &SavedSynapse::ends);
    const Table& table = plastic.table;
    for (std::size_t i = 0; i < records.size(); ++i) {
      const SavedSynapse& synapse = saved.synapses[i];
      require(synapse.ends() == own[records[i]].ends());
      // As in NEST, a weight may start beyond Wmax.
      require(fits_a_sum(synapse.progress * plastic.rule.max_weight) &&
              is_trace(synapse.last_sent));
      std::memcpy(table.record(records[i]) + table.slot_bytes, &synapse.weight, sizeof(double));
      plastic.progress[records[i]] = synapse.progress;
      plastic.last_sent[synapse.source - table.kind.sources.first] = synapse.last_sent;
    }
    for (auto& history : plastic.history) history.clear();
    for (const SavedTrace& spike : saved.traces)
      plastic.history[spike.neuron].push_back(spike.trace);
    plastic.caught_up = step_;
  }

  const Blueprint& blueprint_;
  std::int64_t step_;
  Part& part_;
  InFlight in_flight_;
  std::uint64_t neurons_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, SavedTable> plastic_;  // By shard and origin.
};

}  // namespace

std::string save_part(Part& part, const InFlight& in_flight, std::int64_t step) {
  ByteWriter out;
  out.put(Section::kSpikes);
  out.put_block(bytes_of(in_flight.spikes));
  for (std::size_t index = 0; index < part.shards.size(); ++index) {
    Shard& shard = part.shards[index];
    for (const Slice& slice : shard.slices) {
      out.put(Section::kNeurons);
      out.put(slice.population);
      out.put_block(bytes_of(slice.members));
      const std::vector<Column> columns = slice.group->state();
      out.put(static_cast<std::uint32_t>(columns.size()));
      for (const Column& column : columns) {
        out.put_block({static_cast<const char*>(column.data), column.element_bytes * slice.size()});
      }
    }
    for (PlasticTable& plastic : shard.plastic) {
      plastic.catch_up(step, part.max_delay);
      save_plastic(shard, plastic, out);
    }
    std::vector<SavedEvent> events;
    for (const PlasticEvent& event : in_flight.plastic[index]) {
      const Shard::Lane to = shard.lane_of(event.slot);
      events.push_back({event.step, shard.neurons[to.neuron], to.lane, event.weight});
    }
    out.put(Section::kPlasticEvents);
    out.put_block(bytes_of(events));
  }
  return std::move(out.bytes);
}

InFlight load_part(const Blueprint& blueprint, std::span<const std::string_view> states,
                   std::int64_t step, Part& part) {
  Loader loader(blueprint, step, part);
  for (const std::string_view state : states) loader.read(ByteReader(state));
  return loader.finish();
}

}  // namespace wireloom::snn
