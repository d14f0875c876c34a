#include "wireloom/place/macros/chip/macro_search.h"

#include <array>
#include <numeric>

#include "wireloom/base/threads.h"
#include "wireloom/place/macros/chip/polish.h"
#include "wireloom/place/macros/chip/variation.h"

namespace wireloom::place {
namespace {

std::array<double, kMoveCount> filled(double value) {
  std::array<double, kMoveCount> values{};
  values.fill(value);
  return values;
}

class MacroSearch {
 public:
  MacroSearch(const CoarsePlacer& placer, const MacroSearchOptions& options, Monitor& monitor)
      : placer_(placer),
        options_(options),
        monitor_(monitor),
        batch_(options.seconds ? std::max(options.threads, 2)
                               : 4 * std::max<std::size_t>(1, options.evaluations / 200)) {}

  std::vector<MacroCandidate> run(std::vector<MacroCandidate> starts) {
    constexpr double kPrototypeShare = 0.2;
    parallel_for(starts.size(), options_.threads, [&](std::size_t i, int) { evaluate(starts[i]); });
    alive_ = std::move(starts);
    do {
      add_prototypes();
    } while (share() < kPrototypeShare);
    if (alive_.empty()) add_packed();
    const auto founders = static_cast<double>(alive_.size());
    const auto finalists = std::min<double>(founders, options_.finalists);
    const double from = share();
    while (share() < 1) {
      const double left = std::max(0.0, 1 - 1.5 * (share() - from) / (1 - from));
      keep_best(std::lround(finalists * std::pow(std::max(1.0, founders / 2 / finalists), left)));
      improve();
    }
    keep_best(options_.finalists);
    return std::move(alive_);
  }

 private:
  [[nodiscard]] double share() const {
    if (monitor_.stop_requested()) return 1;
    return options_.seconds
               ? clock_.seconds() / *options_.seconds
               : static_cast<double>(done_) / std::max<std::size_t>(options_.evaluations, 1);
  }

  void evaluate(MacroCandidate& candidate) const {
    placer_.evaluate(candidate, options_.seed);
    if (options_.cost_factor) candidate.cost *= options_.cost_factor(placer_.poses_of(candidate));
  }

  template <typename Make>
  std::vector<std::optional<MacroCandidate>> evaluate_batch(const Make& make) {
    std::vector<std::optional<MacroCandidate>> made(batch_);
    parallel_for(batch_, options_.threads, [&](std::size_t i, int) {
      if (monitor_.stop_requested()) return;
      RandomStream random(options_.seed, {done_ + i});
      made[i] = make(done_ + i, random);
      if (made[i]) evaluate(*made[i]);
    });
    done_ += batch_;
    monitor_.progress(std::min(share(), 1.0), "placing macros");
    return made;
  }

  void add_prototypes() {
    for (auto& made : evaluate_batch(
             [&](std::size_t, RandomStream& random) { return make_prototype(placer_, random); })) {
      if (made) alive_.push_back(std::move(*made));
    }
  }

  void add_packed() {
    MacroCandidate& packed = alive_.emplace_back(MacroCandidate{placer_.legaliser().packed()});
    evaluate(packed);
    polish_macros(placer_, packed);
    evaluate(packed);
  }

  void keep_best(std::size_t count) {
    std::ranges::stable_sort(alive_, {}, &MacroCandidate::cost);
    alive_.resize(std::min(alive_.size(), count));
  }

  // What has paid of late is tried more often. A few macros gain most by leaps, and many by
  // following their nets.
  [[nodiscard]] int draw_kind(RandomStream& random) const {
    const double floor = std::accumulate(gains_.begin(), gains_.end(), 1e-9) / kMoveCount / 2;
    double left = random.uniform() * 3 * floor * kMoveCount;
    int kind = 0;
    while (kind + 1 < kMoveCount && (left -= gains_[kind] + floor) > 0) ++kind;
    return kind;
  }

  // A child takes its parent's place if it is better.
  void improve() {
    const std::size_t first = done_;
    std::vector<int> kinds(batch_);
    auto children = evaluate_batch([&](std::size_t turn, RandomStream& random) {
      const MacroCandidate& parent = alive_[turn % alive_.size()];
      for (int attempt = 0; attempt < 5; ++attempt) {
        const int kind = kinds[turn - first] = draw_kind(random);
        std::optional<MacroCandidate> child =
            vary(placer_, parent, random, static_cast<Move>(kind));
        if (child && child->macros != parent.macros) return child;
      }
      return std::optional<MacroCandidate>();
    });
    for (std::size_t i = 0; i < children.size(); ++i) {
      MacroCandidate& parent = alive_[(first + i) % alive_.size()];
      const double gain = children[i] ? std::max(0.0, 1 - children[i]->cost / parent.cost) : 0;
      gains_[kinds[i]] += (gain - gains_[kinds[i]]) / 8;
      if (gain > 0) parent = std::move(*children[i]);
    }
  }

  const CoarsePlacer& placer_;
  const MacroSearchOptions& options_;
  Monitor& monitor_;
  std::size_t batch_;
  std::size_t done_ = 0;
  std::array<double, kMoveCount> gains_ = filled(0.003);
  Stopwatch clock_;
  std::vector<MacroCandidate> alive_;
};

}  // namespace

std::vector<MacroCandidate> search_macros(const CoarsePlacer& placer,
                                          std::vector<MacroCandidate> starts,
                                          const MacroSearchOptions& options, Monitor& monitor) {
  return MacroSearch(placer, options, monitor).run(std::move(starts));
}

}  // namespace wireloom::place
