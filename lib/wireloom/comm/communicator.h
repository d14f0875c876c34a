#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wireloom::comm {

/// Bytes for, or from, another rank.
struct Message {
  int rank = 0;
  std::string bytes = {};
};

/// The processes that share one job. Only the main thread may use it.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// From 0 to size() - 1.
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// What each rank gave, by rank and of any length. It waits for all ranks, so each must call it
  /// equally often: agree through it on whatever depends on a clock or a signal.
  virtual std::vector<std::string> all_gather(std::string_view bytes) = 0;

  /// Starts `sends` in their order, then fills each of `receives` with the next message from its
  /// rank. Only the ranks named wait for each other, and none may name itself.
  virtual void exchange(std::span<const Message> sends, std::span<Message> receives) = 0;

  // The pieces of exchange(), for a caller that times them or must not spin while it waits.
  virtual void start_send(const Message& message);  ///< It must last until finish_sends().
  virtual void receive(Message& message);
  virtual void finish_sends() {}
  [[nodiscard]] virtual bool has_message(int /*from_rank*/) { return false; }

  /// As all_gather(), but only rank 0 gets the result; the others get nothing.
  std::vector<std::string> gather(std::string bytes);

  /// For each rank, the lowest rank on its machine. Every rank must call it.
  std::vector<int> machines();

  /// This process alone.
  static Communicator& solo();
};

}  // namespace wireloom::comm
