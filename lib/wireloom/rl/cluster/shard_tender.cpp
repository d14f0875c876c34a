#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/text.h"
#include "wireloom/rl/cluster/learner_desk.h"

namespace wireloom::rl::cluster {
namespace {

// It polls: a blocking read could not be woken for new tickets. The desk is locked throughout,
// except during a call.
class ShardTender {
 public:
  ShardTender(LearnerDesk& desk, Redis& redis, std::size_t shard)
      : desk_(desk), keys_(desk.keys), redis_(redis), shard_(shard), lock_(desk.mutex) {}

  void run() {
    while (!desk_.closing) {
      try {
        if (may_start(desk_.round)) work();
        rest();
      } catch (const Outage& error) {
        desk_.ledger.lose_shard(shard_);
        server() = {nullptr, error.what()};
        desk_.for_servers.notify_all();
        desk_.for_learner.notify_all();
        desk_.for_servers.wait_for(lock_, LearnerDesk::kRetry,
                                   [&] { return desk_.closing.load(); });
      }
    }
  }

 private:
  static constexpr std::size_t kBatch = 512;

  LearnerDesk::Server& server() { return desk_.shards[shard_]; }
  [[nodiscard]] double now_s() const { return desk_.clock.seconds(); }
  [[nodiscard]] const std::string& design(std::size_t index) const {
    return round_->policy->stages[index].design_hash;
  }
  [[nodiscard]] std::size_t designs() const { return round_->policy->stages.size(); }

  // Tickets follow their policy, and a learner that does not hold the run touches no shard.
  [[nodiscard]] bool may_start(const RoundPointer& round) const {
    return desk_.store.told && (desk_.store.told == round || round->state.ended);
  }

  std::vector<RedisValue> call(const std::vector<RedisCommand>& commands) {
    lock_.unlock();
    try {
      std::vector<RedisValue> replies = redis_.pipeline(commands);
      lock_.lock();
      return replies;
    } catch (...) {
      lock_.lock();
      throw;
    }
  }

  // The ledger is about another round once the learner has moved on during a call.
  [[nodiscard]] bool is_current() const { return round_ == desk_.round; }

  void work() {
    round_ = desk_.round;
    if (server().told != round_) {
      begin_round();
    } else if (now_s() - announced_s_ > LearnerDesk::kBeat.count()) {
      call({announcement()});
    }
    if (round_->state.ended) return;
    if (is_current()) exchange();
    for (std::size_t index = 0; index < designs() && is_current(); ++index) share_surplus(index);
  }

  RedisCommand announcement() {
    announced_s_ = now_s();
    return {{"SET", keys_.shard_state(), round_->state.text(), "EX",
             round_->state.ended ? kKeepSeconds : "10"}};
  }

  void begin_round() {
    RedisCommand clear{{"DEL"}};
    for (std::size_t index = 0; index < designs(); ++index) {
      clear.words.push_back(keys_.work(design(index)));
    }
    // A full shard gets its room back, and the ledger has written those episodes off.
    if (round_->state.ended || !server().outage.empty()) clear.words.push_back(keys_.episodes());
    call({clear, announcement()});
    server() = {round_, ""};
    busy_s_ = now_s();
    desk_.for_learner.notify_all();
  }

  void exchange() {
    std::vector<RedisCommand> commands;
    for (std::size_t index = 0; index < designs(); ++index) {
      RedisCommand push{{"RPUSH", keys_.work(design(index))}};
      for (const std::uint32_t number : desk_.ledger.take_unsent({shard_, index})) {
        push.words.push_back(Ticket{round_->state.policy_hash, number}.text());
      }
      if (push.words.size() > 2) commands.push_back(std::move(push));
    }
    const std::size_t pushes = commands.size();
    for (std::size_t index = 0; index < designs(); ++index) {
      commands.push_back({{"LLEN", keys_.work(design(index))}});
      commands.push_back({{"EXISTS", keys_.demand(design(index))}});
    }
    const bool reads = desk_.gathering && desk_.inbox.size() < 8 * kBatch;
    if (reads) {
      commands.push_back({{"XRANGE", keys_.episodes(), "-", "+", "COUNT", std::to_string(kBatch)}});
    }
    std::vector<RedisValue> replies = call(commands);
    if (!is_current()) return;
    if (pushes > 0) busy_s_ = now_s();
    for (std::size_t index = 0; index < designs(); ++index) {
      const std::size_t at = pushes + 2 * index;
      desk_.ledger.observe({shard_, index}, replies[at].number, replies[at + 1].number > 0,
                           now_s());
    }
    if (reads && !replies.back().items.empty()) receive(replies.back().items);
  }

  void receive(std::vector<RedisValue>& entries) {
    RedisCommand remove{{"XDEL", keys_.episodes()}};
    for (RedisValue& entry : entries) {
      entry.items.resize(2);
      const std::string& id = entry.items[0].text;
      remove.words.push_back(id);
      Parcel parcel = Parcel::from_fields(std::move(entry.items[1]));
      const std::optional<Ticket> ticket = Ticket::parse(parcel.ticket);
      const bool of_this_round = ticket && ticket->policy_hash == round_->state.policy_hash;
      if (ticket && parcel.episode.empty()) {
        if (of_this_round) desk_.ledger.given_back(ticket->number);
        continue;
      }
      if (of_this_round) desk_.ledger.arrived(ticket->number, parcel.play_s);
      desk_.inbox.push_back({std::move(parcel.episode),
                             {fmt::format("{}, entry {} from the collector {}", redis_.name(),
                                          printable(id), quote_excerpt(parcel.collector))}});
    }
    busy_s_ = now_s();
    desk_.for_learner.notify_all();
    call({remove});
  }

  void share_surplus(std::size_t index) {
    const std::size_t surplus = desk_.ledger.surplus({shard_, index}, now_s());
    if (surplus == 0) return;
    const std::vector<RedisValue> replies =
        call({{{"RPOP", keys_.work(design(index)), std::to_string(surplus)}}});
    if (!is_current()) return;
    desk_.ledger.recalled({shard_, index}, replies[0].items.size());
    desk_.for_servers.notify_all();
  }

  // The longer nothing has come, the less a late look costs.
  void rest() {
    const bool gathering = desk_.gathering;
    const double pause_s = gathering ? std::clamp((now_s() - busy_s_) / 8, 0.001, 0.05) : 0.5;
    desk_.for_servers.wait_for(lock_, std::chrono::duration<double>(pause_s), [&] {
      if (desk_.closing || (desk_.gathering && !gathering)) return true;
      return may_start(desk_.round) &&
             (server().told != desk_.round || desk_.ledger.has_unsent(shard_));
    });
  }

  LearnerDesk& desk_;
  const Keys& keys_;
  Redis& redis_;
  std::size_t shard_;
  std::unique_lock<std::mutex> lock_;
  RoundPointer round_;
  double announced_s_ = 0;
  double busy_s_ = 0;
};

}  // namespace

void tend_shard(LearnerDesk& desk, Redis& redis, std::size_t shard) {
  ShardTender(desk, redis, shard).run();
}

}  // namespace wireloom::rl::cluster
