#pragma once

#include <functional>

#include "wireloom/chip/logic.h"
#include "wireloom/formats/liberty/syntax.h"

namespace wireloom::formats {

/// A Boolean expression that is part of `source`. `variable` numbers its names.
chip::LogicFunction parse_liberty_expression(
    const LibertyText& source, std::string_view expression,
    const std::function<std::uint32_t(std::string_view)>& variable);

}  // namespace wireloom::formats
