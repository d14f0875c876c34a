#pragma once

#include <functional>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/snn/server/service.h"

namespace wireloom::snn::server {

struct ServeOptions {
  Dialect dialect = Dialect::kA;
  ListenerOptions listener;
  SessionOptions session;
};

/// Answers clients until one calls Shutdown or `monitor` asks to stop. Every rank calls it; rank 0
/// listens, tells `listening` the address, and passes each call on to the others.
///
/// Fills `figures`, then throws a CheckFailure if --verify found too large a difference.
void serve(const ServeOptions& options, comm::Communicator& world, Monitor& monitor,
           const std::function<void(const std::string&)>& listening, Json& figures);

}  // namespace wireloom::snn::server
