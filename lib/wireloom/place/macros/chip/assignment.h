#pragma once

#include <functional>
#include <vector>

namespace wireloom::place {

/// Gives each of `rows` a column of its own, at the least total cost, by shortest augmenting paths
/// (Jonker and Volgenant, 1987). There must be at least as many columns.
std::vector<std::size_t> assign_columns(
    std::size_t rows, std::size_t columns,
    const std::function<double(std::size_t, std::size_t)>& cost);

}  // namespace wireloom::place
