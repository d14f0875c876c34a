#pragma once

#include <string_view>
#include <vector>

#include "wireloom/plcserver/messages.h"
#include "wireloom/plcserver/session.h"

namespace wireloom::plcserver {

/// Carries out one call. Whatever goes wrong becomes a failure reply and changes nothing.
Json answer(Session& session, const Json& request);

/// As they are spelt on the wire.
std::vector<std::string_view> method_names();

}  // namespace wireloom::plcserver
