#include "wireloom/snn/connect/rules.h"

#include <bit>
#include <cmath>
#include <iterator>
#include <utility>

#include "wireloom/base/random.h"
#include "wireloom/simd/vectorise.h"
#include "wireloom/snn/connect/draw.h"

namespace wireloom::snn {
namespace {

/// Word number `index` of SplitMix64's sequence from `key`.
std::uint64_t word_at(std::uint64_t key, std::uint64_t index) {
  return mix_bits(key + index * 0x9E3779B97F4A7C15);
}

std::uint32_t below(std::uint32_t word, std::uint32_t count) {
  return std::uint64_t{word} * count >> 32U;
}

PopulationSet intersection(const PopulationSet& a, const PopulationSet& b) {
  PopulationSet both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

/// A rectangle of pairs, by their indices in the two sets.
struct Tile {
  NeuronRange sources;
  NeuronRange targets;
  std::uint64_t key = 0;

  [[nodiscard]] std::uint64_t area() const {
    return std::uint64_t{sources.size()} * targets.size();
  }

  /// Narrow in sources, so that the rows being filled stay in the cache, and in targets, so that
  /// little is drawn for other shards.
  [[nodiscard]] std::pair<Tile, Tile> halves() const {
    constexpr std::uint32_t kManyTargets = 4096;
    constexpr std::uint32_t kFewSources = 128;
    const bool cut_sources =
        targets.size() == 1 || (targets.size() <= kManyTargets && sources.size() > kFewSources);
    Tile low{sources, targets, mix_bits(key, 1)};
    Tile high{sources, targets, mix_bits(key, 2)};
    NeuronRange& lower = cut_sources ? low.sources : low.targets;
    lower.end = lower.first + lower.size() / 2;
    (cut_sources ? high.sources : high.targets).first = lower.end;
    return {low, high};
  }
};

constexpr double kPairsInATile = 16384;

/// A random order of the numbers below `size`: a Feistel network, walked until it lands inside.
std::uint64_t permuted(std::uint64_t index, std::uint64_t size, std::uint64_t key) {
  const int half = std::max(4, static_cast<int>(std::bit_width(size) + 1) / 2);
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    std::uint64_t left = index >> half;
    std::uint64_t right = index & mask;
    for (std::uint64_t round = 0; round < 6; ++round) {
      left = std::exchange(right, left ^ (word_at(key, right * 8 + round) & mask));
    }
    index = left << half | right;
  } while (index >= size);
  return index;
}

}  // namespace

class PairRule::Lister {
 public:
  Lister(const PairRule& rule, const Targets& wanted, const Flush& flush)
      : rule_(rule),
        sources_(rule.sources_),
        targets_(rule.targets_),
        wanted_(wanted),
        flush_(flush) {}

  void run() {
    const Tile whole{{0, sources_.size()}, {0, targets_.size()}, rule_.key_};
    if (whole.area() == 0 || !is_wanted(whole)) return;
    switch (rule_.rule_) {
      case Rule::kAllToAll: all_to_all(); break;
      case Rule::kOneToOne: one_to_one(); break;
      case Rule::kPairwiseBernoulli: bernoulli(whole); break;
      case Rule::kFixedIndegree: fixed_indegree(); break;
      case Rule::kFixedOutdegree: fixed_outdegree(); break;
      case Rule::kFixedTotalNumber:
        rule_.multapses_ ? fixed_total(whole, rule_.count_) : distinct_total(whole);
        break;
      case Rule::kEdges: break;
    }
    flush();
  }

 private:
  static constexpr std::size_t kCapacity = SynapseBatch::kCapacity;

  void flush() {
    if (batch_.size > 0) flush_(batch_, seeds_);
    batch_.size = 0;
  }

  /// Drops the pair if `target` is kNotHere.
  void add(NeuronId source, std::uint32_t target, std::uint64_t seed) {
    const std::size_t at = batch_.size;
    batch_.source[at] = source;
    batch_.target[at] = target;
    seeds_[at] = seed;
    batch_.size = at + (target != kNotHere ? 1 : 0);
    if (batch_.size == kCapacity) flush();
  }

  [[nodiscard]] bool is_allowed(NeuronId source, NeuronId target) const {
    return rule_.autapses_ || source != target;
  }

  [[nodiscard]] bool is_wanted(const Tile& tile) const {
    return !wanted_.within({targets_[tile.targets.first], targets_[tile.targets.end - 1] + 1})
                .empty();
  }

  [[nodiscard]] double allowed_pairs(const Tile& tile) const {
    const NeuronId first = std::max(sources_[tile.sources.first], targets_[tile.targets.first]);
    const NeuronId last = std::min(sources_[tile.sources.end - 1], targets_[tile.targets.end - 1]);
    if (rule_.autapses_ || first > last) return static_cast<double>(tile.area());
    return static_cast<double>(tile.area() - rule_.both_.count_below(last + 1) +
                               rule_.both_.count_below(first));
  }

  /// Calls `visit(neuron, its index in the set, its index in wanted_)`.
  template <typename Visit>
  void for_each_wanted(Visit visit) const {
    for (const NeuronRange range : targets_.ranges()) {
      const std::uint32_t start = targets_.count_below(range.first);
      for (const NeuronId& neuron : wanted_.within(range)) {
        visit(neuron, start + neuron - range.first,
              static_cast<std::uint32_t>(&neuron - wanted_.neurons.data()));
      }
    }
  }

  /// Adds `count` pairs, which `make(number, source, target, seed)` fills in. It is vectorised.
  /// With `sift`, a target may be kNotHere.
  template <typename Make>
  void add_many(std::uint64_t count, Make make, bool sift = false) {
    for (std::uint64_t done = 0; done < count;) {
      const std::size_t size = std::min<std::uint64_t>(kCapacity - batch_.size, count - done);
      simd::vectorised([=, source = &batch_.source[batch_.size],
                        target = &batch_.target[batch_.size], seed = &seeds_[batch_.size]] {
        WIRELOOM_INDEPENDENT_ITERATIONS
        for (std::size_t i = 0; i < size; ++i) make(done + i, source[i], target[i], seed[i]);
      });
      done += size;
      batch_.size = sift ? sifted(batch_.size, batch_.size + size) : batch_.size + size;
      if (batch_.size > kCapacity * 7 / 8) flush();
    }
  }

  /// Keeps the wanted pairs of a stretch of the batch, and returns its new end.
  std::size_t sifted(std::size_t first, std::size_t end) {
    std::size_t kept = first;
    for (std::size_t i = first; i < end; ++i) {
      const std::uint32_t target = batch_.target[i];
      batch_.source[kept] = batch_.source[i];
      batch_.target[kept] = target;
      seeds_[kept] = seeds_[i];
      kept += target != kNotHere ? 1 : 0;
    }
    return kept;
  }

  void all_to_all() {
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> places;
    for_each_wanted([&](NeuronId, std::uint32_t index, std::uint32_t place) {
      indices.push_back(index);
      places.push_back(place);
    });
    for (std::uint32_t i = 0; i < sources_.size(); ++i) {
      const NeuronId neuron = sources_[i];
      const auto add_span = [&, key = mix_bits(rule_.key_, i)](std::size_t first, std::size_t end) {
        add_many(end - first, [=, index = indices.data() + first, place = places.data() + first](
                                  std::uint64_t k, auto& source, auto& target, auto& seed) {
          source = neuron;
          target = place[k];
          seed = key + index[k];
        });
      };
      const auto self = rule_.autapses_ ? std::ranges::subrange(places.end(), places.end())
                                        : std::ranges::equal_range(places, wanted_.find(neuron));
      add_span(0, self.begin() - places.begin());
      add_span(self.end() - places.begin(), places.size());
    }
  }

  void one_to_one() {
    for_each_wanted([&](NeuronId target, std::uint32_t index, std::uint32_t place) {
      const NeuronId source = sources_[index];
      if (is_allowed(source, target)) add(source, place, word_at(rule_.key_, index));
    });
  }

  // The gaps between the pairs of a tile are geometric.
  void bernoulli(const Tile& tile) {
    const double p = rule_.probability_;
    if (p <= 0 || !is_wanted(tile)) return;
    if (static_cast<double>(tile.area()) * p > kPairsInATile) {
      const auto [low, high] = tile.halves();
      bernoulli(low);
      return bernoulli(high);
    }
    const double gap_per_log = p < 1 ? 1 / std::log1p(-p) : 0;
    const std::uint64_t width = tile.targets.size();
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    for (std::uint64_t k = 0;; ++k, ++column) {
      const std::uint64_t word = word_at(tile.key, k);
      const double gap = std::log(static_cast<double>((word >> 11U) + 1) * 0x1p-53) * gap_per_log;
      if (!(gap < static_cast<double>(tile.area()))) return;
      column += static_cast<std::uint64_t>(gap);
      if (column >= width) {
        row += column / width;
        column %= width;
        if (row >= tile.sources.size()) return;
      }
      const NeuronId source = sources_[tile.sources.first + row];
      const NeuronId target = targets_[tile.targets.first + column];
      if (is_allowed(source, target)) add(source, wanted_.find(target), word);
    }
  }

  /// Calls `take(neuron, seed)` for the rule's count of members of `set`, for the sake of `self`.
  template <typename Take>
  void choose(const NeuronSet& set, NeuronId self, std::uint64_t key, Take take) {
    const std::uint32_t skipped = rule_.autapses_ ? kNotHere : set.find(self);
    const std::uint32_t choices = set.size() - (skipped != kNotHere ? 1 : 0);
    if (!rule_.multapses_) chosen_in_.resize(set.size());
    ++round_;
    for (std::uint64_t k = 0; k < rule_.count_; ++k) {
      const std::uint64_t word = word_at(key, k);
      std::uint32_t index = below(word >> 32U, choices);
      if (!rule_.multapses_) {  // Floyd's algorithm.
        const std::uint32_t newest = choices - rule_.count_ + k;
        index = below(word >> 32U, newest + 1);
        if (chosen_in_[index] == round_) index = newest;
        chosen_in_[index] = round_;
      }
      take(set[index + (index >= skipped ? 1 : 0)], word);
    }
  }

  void fixed_indegree() {
    const bool plain = rule_.multapses_ && sources_.ranges().size() == 1;
    for_each_wanted([&](NeuronId neuron, std::uint32_t index, std::uint32_t place) {
      const std::uint64_t key = mix_bits(rule_.key_, index);
      if (!plain) {
        return choose(sources_, neuron, key,
                      [&](NeuronId source, std::uint64_t seed) { add(source, place, seed); });
      }
      const std::uint32_t skipped = rule_.autapses_ ? kNotHere : sources_.find(neuron);
      const std::uint32_t choices = sources_.size() - (skipped != kNotHere ? 1 : 0);
      add_many(rule_.count_,
               [=, first = sources_[0]](std::uint64_t k, auto& source, auto& target, auto& seed) {
                 seed = word_at(key, k);
                 const std::uint32_t chosen = below(seed >> 32U, choices);
                 source = first + chosen + (chosen >= skipped ? 1 : 0);
                 target = place;
               });
    });
  }

  void fixed_outdegree() {
    for (std::uint32_t index = 0; index < sources_.size(); ++index) {
      const NeuronId source = sources_[index];
      choose(targets_, source, mix_bits(rule_.key_, index),
             [&](NeuronId target, std::uint64_t seed) { add(source, wanted_.find(target), seed); });
    }
  }

  // Halves of a tile share its pairs by a binomial draw, which makes the whole a multinomial.
  void fixed_total(const Tile& tile, std::uint64_t count) {
    if (count == 0 || !is_wanted(tile)) return;
    if (static_cast<double>(count) <= kPairsInATile || tile.area() == 1) return fill(tile, count);
    const auto [low, high] = tile.halves();
    const std::uint64_t lower =
        draw_binomial(tile.key, count, allowed_pairs(low) / allowed_pairs(tile));
    fixed_total(low, lower);
    fixed_total(high, count - lower);
  }

  void fill(const Tile& tile, std::uint64_t count) {
    const NeuronRange from{sources_[tile.sources.first], sources_[tile.sources.end - 1] + 1};
    const NeuronRange to{targets_[tile.targets.first], targets_[tile.targets.end - 1] + 1};
    const bool plain = from.size() == tile.sources.size() && to.size() == tile.targets.size() &&
                       allowed_pairs(tile) == static_cast<double>(tile.area());
    if (plain) {
      return add_many(
          count,
          [=, key = tile.key, wanted = wanted_](std::uint64_t k, auto& source, auto& target,
                                                auto& seed) {
            seed = word_at(key, k);
            source = from.first + below(seed >> 32U, from.size());
            target = wanted.find(to.first + below(seed, to.size()));
          },
          wanted_.within(to).size() < to.size());
    }
    for (std::uint64_t k = 0; count > 0; ++k) {
      const std::uint64_t word = word_at(tile.key, k);
      const NeuronId source =
          sources_[tile.sources.first + below(word >> 32U, tile.sources.size())];
      const NeuronId target = targets_[tile.targets.first + below(word, tile.targets.size())];
      if (!is_allowed(source, target)) continue;
      add(source, wanted_.find(target), word);
      --count;
    }
  }

  void distinct_total(const Tile& whole) {
    std::uint64_t left = rule_.count_;
    for (std::uint64_t k = 0; left > 0 && k < whole.area(); ++k) {
      const std::uint64_t pair = permuted(k, whole.area(), whole.key);
      const NeuronId source = sources_[pair / targets_.size()];
      const NeuronId target = targets_[pair % targets_.size()];
      if (!is_allowed(source, target)) continue;
      add(source, wanted_.find(target), mix_bits(whole.key, pair));
      --left;
    }
  }

  const PairRule& rule_;
  const NeuronSet& sources_;
  const NeuronSet& targets_;
  const Targets wanted_;
  const Flush& flush_;
  SynapseBatch batch_;
  Seeds seeds_;
  std::vector<std::uint32_t> chosen_in_;  // For each index, the last round_ that chose it.
  std::uint32_t round_ = 0;
};

PairRule::PairRule(const Network& network, const Projection& projection)
    : rule_(projection.rule),
      probability_(projection.probability),
      count_(projection.count),
      autapses_(projection.allow_autapses),
      multapses_(projection.allow_multapses),
      key_(stream_key(network.seed, "projection", projection.name)),
      sources_(network, projection.sources),
      targets_(network, projection.targets),
      both_(network, intersection(projection.sources, projection.targets)) {}

void PairRule::list(const Targets& wanted, const Flush& flush) const {
  Lister(*this, wanted, flush).run();
}

}  // namespace wireloom::snn
