#include "wireloom/snn/assign/group_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "wireloom/base/resources.h"
#include "wireloom/base/threads.h"

namespace wireloom::snn {
namespace {

using Detail = SynapseSource::Detail;

template <typename Take>
class Sink final : public SynapseSink {
 public:
  explicit Sink(Take take) : take_(take) {}
  void take(const SynapseBatch& batch) override {
    for (std::size_t i = 0; i < batch.size; ++i) take_(batch, i);
  }

 private:
  Take take_;
};

/// Lists the synapses onto whole groups, whose first neuron is then target 0.
class GroupLister {
 public:
  GroupLister(const Blueprint& blueprint, Grouping grouping)
      : blueprint_(blueprint), grouping_(grouping), identity_(grouping.neurons) {
    std::iota(identity_.begin(), identity_.end(), 0);
  }

  /// Groups in a block: few blocks, since some sources read all their synapses for each.
  [[nodiscard]] std::size_t block_size(std::size_t groups, int threads) const {
    constexpr double kSynapsesInABlock = 3e7;
    const auto blocks =
        static_cast<std::size_t>(blueprint_.expected_synapses() / kSynapsesInABlock);
    return groups / std::max<std::size_t>(threads, blocks) + 1;
  }

  template <typename Take>
  void list(std::size_t first_group, std::size_t end_group, Detail detail, Take take) const {
    const NeuronId first = grouping_.first(first_group);
    const Targets targets{std::span(identity_).subspan(first, grouping_.first(end_group) - first),
                          identity_.data(), first};
    Sink sink(take);
    for (const auto& source : blueprint_.synapses) {
      const auto& ranges = source->description().targets;
      if (std::ranges::all_of(ranges, [&](auto range) { return targets.within(range).empty(); })) {
        continue;
      }
      source->list(targets, detail, sink);
    }
  }

 private:
  const Blueprint& blueprint_;
  Grouping grouping_;
  std::vector<NeuronId> identity_;
};

struct Link {
  std::uint32_t other;
  std::uint64_t synapses;
};

/// Sorts links, and adds up those to the same group.
void merge(std::vector<Link>& links) {
  std::ranges::sort(links, {}, &Link::other);
  std::size_t kept = 0;
  for (const Link link : links) {
    if (kept > 0 && links[kept - 1].other == link.other) {
      links[kept - 1].synapses += link.synapses;
    } else {
      links[kept++] = link;
    }
  }
  links.resize(kept);
}

/// For each group, the groups that have synapses onto it.
std::vector<std::vector<Link>> incoming_links(const Blueprint& blueprint, Grouping grouping,
                                              int threads) {
  const GroupLister lister(blueprint, grouping);
  std::vector<std::vector<Link>> links(grouping.count());
  parallel_chunks(
      links.size(), lister.block_size(links.size(), threads), threads,
      [&](std::size_t first, std::size_t end, int) {
        std::vector<std::vector<std::uint32_t>> sources(end - first);
        lister.list(first, end, Detail::kEnds, [&](const auto& batch, std::size_t i) {
          sources[batch.target[i] / grouping.size].push_back(batch.source[i] / grouping.size);
        });
        std::vector<std::uint64_t> counts(links.size());
        for (std::size_t group = first; group < end; ++group) {
          for (const std::uint32_t source : sources[group - first]) {
            if (counts[source]++ == 0) links[group].push_back({source, 0});
          }
          for (Link& link : links[group]) std::swap(link.synapses, counts[link.other]);
        }
      });
  return links;
}

}  // namespace

std::vector<Indegree> count_indegrees(const Blueprint& blueprint, Grouping grouping,
                                      NeuronRange groups, int threads) {
  const GroupLister lister(blueprint, grouping);
  std::vector<Indegree> counts(groups.size());
  parallel_chunks(counts.size(), counts.size() / threads + 1, threads,
                  [&](std::size_t first, std::size_t end, int) {
                    lister.list(groups.first + first, groups.first + end, Detail::kAll,
                                [&](const SynapseBatch& batch, std::size_t i) {
                                  Indegree& count = counts[first + batch.target[i] / grouping.size];
                                  const bool inhibits = batch.receptor[i] == kReceptorBySign
                                                            ? batch.weight[i] < 0
                                                            : batch.receptor[i] != 0;
                                  ++(inhibits ? count.inhibitory : count.excitatory);
                                });
                  });
  return counts;
}

partition::Hypergraph group_graph(const Blueprint& blueprint, Grouping grouping, int threads) {
  const double groups = grouping.count();
  constexpr double kBytesPerLink = 80;
  require_memory(
      kBytesPerLink * (groups + std::min(blueprint.expected_synapses(), groups * groups)),
      "the network's graph (a larger --group-size makes it smaller)");
  std::vector<std::vector<Link>> links = incoming_links(blueprint, grouping, threads);

  // Stepping a neuron costs about as much as 500 synapses of neurons that fire at a few Hz.
  constexpr std::uint64_t kNeuronWeight = 5;
  constexpr std::uint64_t kSynapsesPerWeight = 100;
  partition::Hypergraph graph(links.size());
  std::vector<std::vector<Link>> upward(links.size());
  for (std::uint32_t group = 0; group < links.size(); ++group) {
    std::uint64_t synapses = 0;
    for (const Link& link : std::exchange(links[group], {})) {
      synapses += link.synapses;
      const auto [low, high] = std::minmax(group, link.other);
      if (low != high) upward[low].push_back({high, link.synapses});
    }
    graph.vertex_weights[group] =
        kNeuronWeight * grouping.size_of(group) + synapses / kSynapsesPerWeight;
  }
  for (std::uint32_t group = 0; group < upward.size(); ++group) {
    merge(upward[group]);
    if (graph.pins.size() + 2 * upward[group].size() > partition::kMaxCount) {
      throw UsageError("the network's graph has too many edges: give a larger --group-size");
    }
    for (const Link& link : std::exchange(upward[group], {})) {
      graph.add_net(std::array{group, link.other}, static_cast<partition::Weight>(link.synapses));
    }
  }
  return graph;
}

void write_metis_graph(OutputFile& out, const partition::Hypergraph& graph) {
  std::vector<std::vector<partition::NetId>> nets(graph.vertex_count());
  for (partition::NetId net = 0; net < graph.net_count(); ++net) {
    for (const partition::VertexId pin : graph.pins_of(net)) nets[pin].push_back(net);
  }
  out.print("{} {} 011\n", graph.vertex_count(), graph.net_count());
  for (partition::VertexId vertex = 0; vertex < nets.size(); ++vertex) {
    out.print("{}", graph.vertex_weights[vertex]);
    for (const partition::NetId net : nets[vertex]) {
      const auto pins = graph.pins_of(net);
      out.print(" {} {}", pins[pins[0] == vertex ? 1 : 0] + 1, graph.net_weights[net]);
    }
    out.write("\n");
  }
}

}  // namespace wireloom::snn
