#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace wireloom::rl::cluster {

/// The learner's account of where each ticket of an iteration is: undealt, in a shard's queue, with
/// a collector, or back. It does no I/O and reads no clock. Not thread-safe.
///
/// A ticket that is out twice does no harm, since both collectors play the same episode. So when in
/// doubt it is dealt again.
class WorkTracker {
 public:
  /// One shard's list of the tickets of one design.
  struct QueueId {
    std::size_t shard;
    std::size_t design;
  };

  WorkTracker(std::size_t shards, std::optional<double> work_timeout_s)
      : shards_(shards), work_timeout_s_(work_timeout_s), longest_(shards, kAnyLength) {}

  /// Voids all tickets. Episode n is of the design `designs[n % designs.size()]`.
  void begin(std::uint32_t episodes, std::vector<std::size_t> designs);

  /// Deals those of `missing` that are nowhere, were refused or are overdue, and forgets the
  /// others. Returns how many were overdue.
  std::size_t want(std::span<const std::uint32_t> missing, double now_s);

  /// Its episode, which took a collector `play_s`, is on the way to the learner.
  void arrived(std::uint32_t number, double play_s);

  /// The learner has had all that arrived: what it still wants after this, it refused.
  void handed_over();

  void given_back(std::uint32_t number);

  /// To be added to the end of the queue.
  std::vector<std::uint32_t> take_unsent(QueueId id);

  /// The queue has `length` tickets, so collectors have taken those before. `demand` tells whether
  /// any collector asks there.
  void observe(QueueId id, std::size_t length, bool demand, double now_s);

  /// How many tickets to take off the end of the queue, as another shard's collectors lack work.
  [[nodiscard]] std::size_t surplus(QueueId id, double now_s) const;
  void recalled(QueueId id, std::size_t count);

  /// The shard failed, perhaps with all that it held. In case it is short of memory, its queues are
  /// kept short for some iterations.
  void lose_shard(std::size_t shard);

  [[nodiscard]] bool has_unsent(std::size_t shard) const;

  /// A design with tickets that no collector asks for.
  [[nodiscard]] std::optional<std::size_t> design_without_collectors() const;

 private:
  static constexpr std::size_t kAnyLength = std::size_t{1} << 20U;

  enum class Place : std::uint8_t { kUnwanted, kUndealt, kQueued, kTaken, kArrived, kHandedOver };

  struct Entry {
    Place place = Place::kUnwanted;
    std::size_t shard = 0;
    double taken_s = 0;
    int times_overdue = 0;
  };

  struct Queue {
    std::deque<std::uint32_t> sent;
    std::deque<std::uint32_t> unsent;
    bool demand = false;
    double moved_s = 0;  // When a collector last took from it, or it was last seen empty.

    [[nodiscard]] std::size_t size() const { return sent.size() + unsent.size(); }
  };

  [[nodiscard]] std::size_t index(QueueId id) const { return id.design * shards_ + id.shard; }
  [[nodiscard]] std::size_t design_of(std::uint32_t number) const {
    return designs_[number % designs_.size()];
  }
  void deal(std::uint32_t number, std::optional<std::size_t> avoided_shard = {});
  void deal_all();
  [[nodiscard]] double work_timeout_s(std::size_t design) const;

  std::size_t shards_;
  std::optional<double> work_timeout_s_;
  std::vector<std::size_t> longest_;  // By shard: the tickets that a queue may have been sent.
  std::vector<std::size_t> designs_;
  std::vector<Entry> entries_;  // By episode number.
  std::vector<Queue> queues_;
  std::vector<std::deque<double>> play_times_s_;  // The latest, by design.
};

}  // namespace wireloom::rl::cluster
