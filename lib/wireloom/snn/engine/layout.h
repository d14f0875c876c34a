#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/snn/engine/blueprint.h"

namespace wireloom::snn {

/// Gives each of `neurons` (ascending) one of `parts`, so that every part has a like share of every
/// large population, and so of the work, whichever populations are active. With
/// Blueprint::keep_order the parts are equal runs instead.
std::vector<std::int32_t> deal_evenly(const Blueprint& blueprint, std::span<const NeuronId> neurons,
                                      int parts);

/// Into how many shards a thread's `slots` are cut. A small shard names a slot in two bytes and
/// stays in the cache, but each has an index of the sources, which only long rows repay.
std::uint32_t shards_per_thread(const Blueprint& blueprint, double slots, int threads);

/// The neurons of each shard: for each thread in turn the same number of shards, some maybe empty.
std::vector<std::vector<NeuronId>> cut_into_shards(const Blueprint& blueprint,
                                                   std::span<const NeuronId> neurons, int threads);

/// Of `available` threads in each rank, as many as have enough to do between two meetings.
int useful_threads(const Blueprint& blueprint, int ranks, int available);

/// The most bytes that one of `ranks` equally loaded ranks needs, while it builds and runs.
double estimate_memory(const Blueprint& blueprint, int ranks, int threads);

}  // namespace wireloom::snn
