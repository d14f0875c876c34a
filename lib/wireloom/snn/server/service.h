#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/snn/server/listener.h"
#include "wireloom/snn/server/session.h"

namespace wireloom::snn::server {

enum class Dialect : std::uint8_t { kA, kB };

/// What goes back to the client; complete on rank 0.
struct Answer {
  std::vector<std::string> replies = {};
  Code code = Code::kOk;
  std::string cause = {};  ///< Of a refusal, whether a reply or the code says so.
  bool starts_run = false;
  bool shuts_down = false;
};

/// The service snn.Snn: turns requests into calls of a Session, and results into replies. Every
/// rank gets the same calls.
class Service {
 public:
  Service(Dialect dialect, Session& session) : dialect_(dialect), session_(session) {}

  /// Whether this method need not wait for a run to end.
  [[nodiscard]] bool interrupts(std::string_view method) const;

  Answer call(std::string_view method, std::span<const std::string> requests);

  /// The replies of up to `iterations` more of the run that call() started.
  Answer continue_run(int iterations);

  /// The protocol's failure reply for `method`, or a status if it has none. Any rank alone may ask.
  [[nodiscard]] Answer refuse(std::string_view method, std::string cause) const;

 private:
  Dialect dialect_;
  Session& session_;
  std::function<std::string(const dtb::Iteration&)> encode_;
};

}  // namespace wireloom::snn::server
