#include "wireloom/snn/gpu/device_backend.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/text.h"
#include "wireloom/device/launch.h"
#include "wireloom/snn/gpu/device_synapses.h"
#include "wireloom/snn/gpu/family.h"
#include "wireloom/snn/gpu/spike_log.h"

namespace wireloom::snn::gpu {
namespace {

using device::Buffer;

/// Steps between two looks at the device, and the neuron steps that the log must be able to hold.
constexpr std::uint32_t kLongestBatch = 256;
constexpr std::size_t kNeuronStepsInABatch = std::size_t{1} << 24U;

/// A family, with what its kernels need to know of the engine.
struct Resident {
  std::unique_ptr<Family> family;
  std::vector<const Slice*> slices;
  std::vector<DeviceSlice> layout;
  bool absorbs = false;
  Buffer<DeviceSlice> device_slices;
  Buffer<std::uint32_t> slice_of;
  Buffer<std::uint32_t> members;
  std::vector<NeuronId> watched_ids;
  Buffer<std::uint32_t> watched;
  Buffer<double> samples;
};

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(device::Device& device, const Blueprint& blueprint, Part& part)
      : device_(device),
        blueprint_(blueprint),
        part_(part),
        slot_bases_(slot_bases(part)),
        synapses_(device, part, blueprint.neuron_count(), slot_bases_),
        log_(device),
        marks_(device, kLongestBatch, "the spikes") {
    if (part.sums.wide) {
      wide_sums_ = {device, slot_bases_.back(), "the sums of weights"};
    } else {
      narrow_sums_ = {device, slot_bases_.back(), "the sums of weights"};
    }
    wide_sums_.clear();
    narrow_sums_.clear();
    gather_families(upload_drives());
    for (Resident& resident : residents_) upload_family(resident);
    batch_steps_ = std::clamp<std::size_t>(kNeuronStepsInABatch / (neurons_ + 1), 1, kLongestBatch);
  }

  [[nodiscard]] std::uint32_t solo_batch_steps() const override {
    return absorbs_ ? 0 : batch_steps_;
  }

  void advance(std::int64_t first_step, std::uint32_t steps, Activity& out) override {
    for (std::uint32_t done = 0; done < steps; done += batch_steps_) {
      run_batch(first_step + done, std::min(batch_steps_, steps - done), out);
    }
    step_ = first_step + steps;
  }

  void receive(std::span<const Spike> spikes) override {
    remote_.clear();
    const bool is_alone = part_.has_all_neurons();  // Spares a cache miss for each spike.
    for (const Spike& spike : spikes) {
      const std::uint64_t synapses = synapses_.row_size(spike.neuron);
      const bool is_local = is_alone || part_.place[spike.neuron] != kNotHere;
      (is_local ? events_.local : events_.remote) += synapses;
      if (!is_local && synapses > 0) remote_.push_back(spike);
    }
    log_.append(remote_);
    if (!absorbs_) return;
    deliver_early();
    for (Resident& resident : residents_) {
      if (resident.absorbs) resident.family->absorb(io(resident, step_ - 1, 0));
    }
  }

  void watch(std::span<const NeuronId> neurons, std::int64_t interval) override {
    interval_ = neurons.empty() ? 0 : interval;
    for (Resident& resident : residents_) {
      std::vector<std::uint32_t> watched;
      resident.watched_ids.clear();
      for (std::size_t index = 0; index < resident.slices.size(); ++index) {
        const DeviceSlice& layout = resident.layout[index];
        for (std::uint32_t i = 0; i < layout.size; ++i) {
          const NeuronId id = layout.population_first + resident.slices[index]->members[i];
          if (!std::ranges::binary_search(neurons, id)) continue;
          watched.push_back(layout.first + i);
          resident.watched_ids.push_back(id);
        }
      }
      const std::size_t times = interval_ == 0 ? 0 : (batch_steps_ - 1) / interval_ + 1;
      resident.watched = {device_, watched, "the sampled neurons"};
      resident.samples = {device_, times * watched.size(), "the sampled voltages"};
    }
  }

  void fetch() override {
    for (Resident& resident : residents_) resident.family->fetch();
  }

  void store() override {
    for (Resident& resident : residents_) resident.family->store();
  }

  [[nodiscard]] std::vector<PlasticEvent> plastic_events(std::size_t /*shard*/) const override {
    return {};
  }

  void restart(std::int64_t step, std::span<const Spike> recent,
               const std::vector<std::vector<PlasticEvent>>& /*plastic*/) override {
    store();
    wide_sums_.clear();
    narrow_sums_.clear();
    log_.clear();
    log_.append(recent);
    step_ = step;
    if (!absorbs_) return;
    // What these models absorbed at the end of the last step is in their state already.
    deliver_early();
    for (Resident& resident : residents_) {
      if (!resident.absorbs) continue;
      device::for_each(device_, resident.members.size(), DropSums{io(resident, step, 0)});
    }
  }

  [[nodiscard]] EventCounts events() const override { return events_; }

 private:
  /// For each shard, and then the total.
  static std::vector<std::uint32_t> slot_bases(const Part& part) {
    std::vector<std::uint32_t> bases = {0};
    for (const Shard& shard : part.shards) {
      if (shard.slot_count > UINT32_MAX - bases.back()) {
        throw SystemError("too many neurons for one device; use more ranks");
      }
      bases.push_back(bases.back() + shard.slot_count);
    }
    return bases;
  }

  /// Returns each population's first drive, and then the end.
  std::vector<std::uint32_t> upload_drives() {
    std::vector<std::uint32_t> starts = {0};
    std::vector<DeviceDrive> drives;
    std::vector<std::uint32_t> bounds;
    std::vector<std::int64_t> steps;
    for (const Blueprint::Population& population : blueprint_.populations) {
      for (const Drive& drive : population.drives) {
        const bool listed = drive.kind == Input::Kind::kSpikes;
        const std::uint32_t first = listed ? steps.size() : bounds.size();
        const std::uint32_t size = listed ? drive.steps.size() : drive.table.bounds.size();
        drives.push_back({drive.kind, drive.lane, drive.amount, drive.first_step, drive.end_step,
                          drive.stream, drive.table.least, first, size});
        bounds.insert(bounds.end(), drive.table.bounds.begin(), drive.table.bounds.end());
        steps.insert(steps.end(), drive.steps.begin(), drive.steps.end());
      }
      starts.push_back(drives.size());
    }
    drives_ = {device_, drives, "the inputs"};
    poisson_bounds_ = {device_, bounds, "the inputs"};
    spike_steps_ = {device_, steps, "the inputs"};
    return starts;
  }

  void gather_families(const std::vector<std::uint32_t>& drive_starts) {
    const std::vector<FamilyType> types = family_types();
    residents_.resize(types.size());
    for (std::size_t shard = 0; shard < part_.shards.size(); ++shard) {
      for (const Slice& slice : part_.shards[shard].slices) {
        const Blueprint::Population& population = blueprint_.populations[slice.population];
        const auto type = std::ranges::find_if(
            types, [&](const FamilyType& candidate) { return candidate.takes(*slice.group); });
        if (type == types.end()) {
          throw UsageError(fmt::format("the model of {} does not run on a device; use --device cpu",
                                       quote_excerpt(population.name)));
        }
        Resident& resident = residents_[type - types.begin()];
        const std::uint32_t first =
            resident.layout.empty() ? 0
                                    : resident.layout.back().first + resident.layout.back().size;
        resident.slices.push_back(&slice);
        resident.layout.push_back({first, slice.size(), population.neurons.first,
                                   slot_bases_[shard] + slice.first_slot, slice.shape.ports,
                                   slice.shape.width, drive_starts[slice.population],
                                   drive_starts[slice.population + 1]});
        resident.absorbs = population.model->absorbs_at_once();
        absorbs_ = absorbs_ || resident.absorbs;
        neurons_ += slice.size();
      }
    }
    for (std::size_t type = 0; type < types.size(); ++type) {
      Resident& resident = residents_[type];
      if (!resident.slices.empty()) resident.family = types[type].make(device_, resident.slices);
    }
    std::erase_if(residents_, [](const Resident& resident) { return !resident.family; });
  }

  void upload_family(Resident& resident) {
    std::vector<std::uint32_t> slice_of;
    std::vector<std::uint32_t> members;
    for (std::uint32_t index = 0; index < resident.slices.size(); ++index) {
      const std::vector<std::uint32_t>& own = resident.slices[index]->members;
      slice_of.insert(slice_of.end(), own.size(), index);
      members.insert(members.end(), own.begin(), own.end());
    }
    resident.device_slices = {device_, resident.layout, "the neurons"};
    resident.slice_of = {device_, slice_of, "the neurons"};
    resident.members = {device_, members, "the neurons"};
    resident.family->store();
  }

  Sums sums() { return {narrow_sums_, wide_sums_, 1 / part_.sums.scale}; }

  NeuronIo io(const Resident& resident, std::int64_t step, std::uint32_t step_in_batch) {
    return {step,
            step_in_batch,
            resident.device_slices,
            resident.slice_of,
            resident.members,
            drives_,
            poisson_bounds_,
            spike_steps_,
            sums(),
            log_.entries(),
            log_.status()};
  }

  void deliver(std::int64_t step, std::uint32_t step_in_batch) {
    if (synapses_.empty()) return;
    Deliver kernel = synapses_.kernel();
    kernel.step = step;
    kernel.log_begin = log_.begin();
    kernel.mark = marks_.span().part(step_in_batch, 1);
    // The oldest spikes that can be due were fired max_delay steps ago.
    if (step_in_batch >= part_.max_delay) {
      kernel.late_begin = marks_.span().part(step_in_batch - part_.max_delay, 1);
    }
    kernel.status = log_.status();
    kernel.log = log_.entries();
    kernel.sums = sums();
    device::for_each(device_, kernel.threads(), kernel);
  }

  /// With models that absorb at once, a step's input is summed at the end of the step before.
  void deliver_early() {
    log_.prepare(step_ + 1 - part_.max_delay, 0);
    deliver(step_, 0);
  }

  void run_batch(std::int64_t first_step, std::uint32_t steps, Activity& out) {
    log_.prepare(first_step + 1 - part_.max_delay, neurons_ * steps);
    std::vector<std::int64_t> sampled_stamps;
    for (std::uint32_t done = 0; done < steps; ++done) {
      const std::int64_t step = first_step + done;
      if (!absorbs_) deliver(step, done);
      for (Resident& resident : residents_) resident.family->step(io(resident, step, done));
      if (interval_ == 0 || (step + 1) % interval_ != 0) continue;
      for (Resident& resident : residents_) {
        const std::size_t count = resident.watched.size();
        if (count == 0) continue;
        resident.family->sample(io(resident, step, done), resident.watched,
                                resident.samples.span().part(sampled_stamps.size() * count, count));
      }
      sampled_stamps.push_back(step + 1);
    }
    const Status status = log_.collect(first_step + steps, out.spikes);
    if (status.fault_step != 0) {
      fail_not_finite(blueprint_, ~status.fault_neuron, first_step + ~status.fault_step);
    }
    for (const Resident& resident : residents_) collect_samples(resident, sampled_stamps, out);
  }

  static void collect_samples(const Resident& resident, std::span<const std::int64_t> stamps,
                              Activity& out) {
    std::vector<double> voltages_mv(stamps.size() * resident.watched_ids.size());
    resident.samples.download(voltages_mv);
    auto next = voltages_mv.begin();
    for (const std::int64_t stamp : stamps) {
      for (const NeuronId id : resident.watched_ids) out.samples.push_back({stamp, id, 0, *next++});
    }
  }

  device::Device& device_;
  const Blueprint& blueprint_;
  Part& part_;
  std::vector<std::uint32_t> slot_bases_;
  DeviceSynapses synapses_;
  SpikeLog log_;
  Buffer<std::uint32_t> marks_;  // The log's end before each step of a batch.
  Buffer<std::int32_t> narrow_sums_;
  Buffer<std::int64_t> wide_sums_;
  Buffer<DeviceDrive> drives_;
  Buffer<std::uint32_t> poisson_bounds_;
  Buffer<std::int64_t> spike_steps_;
  std::vector<Resident> residents_;
  std::size_t neurons_ = 0;
  bool absorbs_ = false;
  std::uint32_t batch_steps_ = 1;
  std::int64_t step_ = 0;
  std::int64_t interval_ = 0;
  std::vector<Spike> remote_;
  EventCounts events_;
};

}  // namespace

void check_supported(const Blueprint& blueprint) {
  for (const auto& source : blueprint.synapses) {
    if (source->description().stdp) {
      throw UsageError("stdp_synapse does not run on a device; use --device cpu");
    }
  }
}

BackendMaker backend_maker(device::Device& device) {
  return [&device](const Blueprint& blueprint, Part& part) -> std::unique_ptr<Backend> {
    check_supported(blueprint);
    return std::make_unique<DeviceBackend>(device, blueprint, part);
  };
}

}  // namespace wireloom::snn::gpu
