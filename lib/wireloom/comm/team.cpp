#include "wireloom/comm/team.h"

namespace wireloom::comm {

Team::Team(Communicator& ranks, int threads, double seconds_before, Monitor& monitor)
    : ranks_(ranks), monitor_(monitor), threads_(threads), seconds_before_(seconds_before) {
  exchange({});
  workers_ = agreed_.threads * ranks.size();
}

std::size_t Team::turns(std::size_t count) const {
  const auto shared = [](std::size_t items, std::size_t among) {
    return (items + among - 1) / among;
  };
  return shared(shared(count, ranks_.size()), agreed_.threads);
}

std::vector<std::size_t> Team::own_tasks(std::size_t count) const {
  std::vector<std::size_t> tasks;
  for (std::size_t i = ranks_.rank(); i < count; i += ranks_.size()) tasks.push_back(i);
  return tasks;
}

std::vector<std::string> Team::exchange(const Packer& own) {
  agreed_ = {seconds_before_ + clock_.seconds(), threads_, monitor_.stop_requested() ? 1 : 0};
  Packer message;
  message(agreed_);
  std::vector<std::string> all = ranks_.all_gather(message.bytes + own.bytes);
  for (std::string& bytes : all) {
    Status status{};
    Unpacker{bytes}(status);
    bytes.erase(0, sizeof status);
    agreed_ = {std::max(agreed_.seconds, status.seconds), std::min(agreed_.threads, status.threads),
               std::max(agreed_.stopped, status.stopped)};
  }
  return all;
}

}  // namespace wireloom::comm
