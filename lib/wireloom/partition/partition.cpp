#include "wireloom/partition/partition.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "wireloom/base/error.h"
#include "wireloom/partition/refinement/packing.h"
#include "wireloom/partition/search/core.h"
#include "wireloom/partition/search/evolution.h"
#include "wireloom/partition/search/multilevel.h"

namespace wireloom::partition {
namespace {

void validate_labels(const Blocks& labels, std::string_view what, BlockId least, VertexId vertices,
                     BlockId k) {
  if (!labels.empty() && labels.size() != vertices) {
    throw UsageError(
        fmt::format("{} has {} entries for {} vertices", what, labels.size(), vertices));
  }
  for (const BlockId block : labels) {
    if (block < least || block >= k) {
      throw UsageError(fmt::format("{} names block {}, outside 0..{}", what, block, k - 1));
    }
  }
}

void validate(const Hypergraph& hypergraph, const Options& options) {
  validate(hypergraph);
  const BlockLimits& limits = options.limits;
  check_block_count(limits.blocks(), hypergraph.vertex_count());
  if (limits.min.size() != limits.max.size()) throw UsageError("each block needs both limits");
  for (BlockId b = 0; b < limits.blocks(); ++b) {
    if (limits.min[b] < 0 || limits.min[b] > limits.max[b]) {
      throw UsageError(fmt::format("a block cannot weigh at least {} and at most {}", limits.min[b],
                                   limits.max[b]));
    }
  }
  if (sum_of(limits.min) > 2.0 * kMaxTotalWeight) {
    throw UsageError("the least block weights add up to more than any hypergraph weighs");
  }
  validate_labels(options.fixed, "the list of fixed vertices", kFree, hypergraph.vertex_count(),
                  limits.blocks());
  validate_labels(options.start, "the starting partition", 0, hypergraph.vertex_count(),
                  limits.blocks());
}

/// The user's limits, in the form that the search does best with.
BlockLimits working_limits(const Hypergraph& hypergraph, BlockLimits limits) {
  const Weight total = hypergraph.total_weight();
  const bool can_fill_all = std::ranges::count_if(hypergraph.vertex_weights, [](Weight w) {
                              return w > 0;
                            }) >= limits.blocks();
  for (BlockId b = 0; b < limits.blocks(); ++b) {
    limits.max[b] = std::min(limits.max[b], total);
    // A least weight of 1 keeps the search from emptying a block.
    limits.min[b] = std::min(std::max<Weight>(limits.min[b], can_fill_all ? 1 : 0), limits.max[b]);
  }
  return limits;
}

Blocks with_fixed(Blocks blocks, const Blocks& fixed) {
  for (std::size_t v = 0; v < std::min(blocks.size(), fixed.size()); ++v) {
    if (fixed[v] != kFree) blocks[v] = fixed[v];
  }
  return blocks;
}

bool is_legal(const Metrics& metrics, const BlockLimits& limits) {
  return metrics.empty_blocks == 0 && total_violation(limits, metrics.block_weights) == 0;
}

/// The last resort for a partition that is unbalanced or leaves a block empty.
Blocks repair(const Hypergraph& hypergraph, const Options& options, const Goal& goal,
              Blocks blocks) {
  const VertexId count = hypergraph.vertex_count();
  const Level level = contract(hypergraph, options.fixed, {all_vertices(count), count});
  const Effort effort = choose_effort(options.preset, level, goal.limits.blocks());
  RandomStream random(options.seed);
  blocks = force_balance(level, {options.limits, goal.objective}, blocks);
  Blocks refined = refine(level, goal, effort, blocks, random).blocks;
  const Goal as_asked = {options.limits, goal.objective};
  Solution best = best_of(
      {scored(level, as_asked, std::move(refined)), scored(level, as_asked, std::move(blocks))});
  return fill_empty_blocks(level, as_asked, std::move(best.blocks));
}

}  // namespace

Result find_partition(const Hypergraph& hypergraph, const Options& options, Monitor& monitor) {
  validate(hypergraph, options);
  const BlockId k = options.limits.blocks();
  const Goal goal = {working_limits(hypergraph, options.limits), options.objective};
  const Blocks start = with_fixed(options.start, options.fixed);

  Result result;
  result.blocks.assign(hypergraph.vertex_count(), 0);
  if (k > 1) {
    const Core core(hypergraph, options.fixed, goal);
    const Effort effort = choose_effort(options.preset, core.level(), k);
    result.blocks = core.expand(
        evolve(core.level(), core.goal(), effort, core.restrict(start), options, monitor).blocks);
  }
  result.metrics = evaluate(hypergraph, result.blocks, k);
  if (!is_legal(result.metrics, options.limits)) {
    result.blocks = repair(hypergraph, options, goal, std::move(result.blocks));
    result.metrics = evaluate(hypergraph, result.blocks, k);
  }
  if (!start.empty()) {
    const Metrics before = evaluate(hypergraph, start, k);
    const auto rank = [&](const Metrics& metrics) {
      return std::tuple(total_violation(options.limits, metrics.block_weights),
                        metrics.empty_blocks, metrics.cost(options.objective));
    };
    if (rank(before) < rank(result.metrics)) result = {start, before, {}};
  }
  result.failure = balance_fault(hypergraph, options.fixed, options.limits, result.metrics);
  return result;
}

Result check_partition(const Hypergraph& hypergraph, const Options& options, Blocks blocks) {
  validate(hypergraph, options);
  const BlockId k = options.limits.blocks();
  if (blocks.empty()) throw UsageError("the partition is empty");
  validate_labels(blocks, "the partition", 0, hypergraph.vertex_count(), k);
  Metrics metrics = evaluate(hypergraph, blocks, k);
  std::string failure = balance_fault(hypergraph, options.fixed, options.limits, metrics);
  for (std::size_t v = 0; v < options.fixed.size() && failure.empty(); ++v) {
    if (options.fixed[v] == kFree || options.fixed[v] == blocks[v]) continue;
    failure = fmt::format("vertex {} is fixed to block {}, but lies in block {}", v + 1,
                          options.fixed[v], blocks[v]);
  }
  return {std::move(blocks), std::move(metrics), std::move(failure)};
}

}  // namespace wireloom::partition
