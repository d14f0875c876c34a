#include "wireloom/route/guides.h"

#include <fmt/compile.h>

#include "wireloom/base/threads.h"

namespace wireloom::route {
namespace {

constexpr std::size_t kNetsInPiece = 1024;
constexpr std::size_t kNetsInMemory = 64 * kNetsInPiece;

class GuidePrinter {
 public:
  GuidePrinter(const chip::Chip& chip, const LayerStack& stack, std::string& text)
      : chip_(chip), stack_(stack), text_(text) {}

  void print(NetId net, std::span<const RouteNode> nodes) {
    if (nodes.empty()) return;
    text_.append(chip_.nets.name[net]).append("\n(\n");
    covered_.assign(nodes.size(), false);
    bool is_local = true;
    for (std::uint32_t node = 1; node < nodes.size(); ++node) {
      const RouteNode& at = nodes[node];
      if (at.cell == nodes[at.parent].cell) continue;
      print(GcellBox::around(at.cell, nodes[at.parent].cell), at.level);
      covered_[node] = covered_[at.parent] = true;
      is_local = false;
    }
    if (is_local) {
      print_local(nodes);
    } else {
      print_vias(nodes);
    }
    text_.append(")\n");
  }

 private:
  void print(GcellBox box, int level) {
    const chip::Rect rect = stack_.grid.rect(box);
    const chip::Length unit = stack_.unit;
    std::array<char, 96> numbers;
    const char* const end =
        fmt::format_to(numbers.data(), FMT_COMPILE("{} {} {} {} "), rect.x0 / unit, rect.y0 / unit,
                       rect.x1 / unit, rect.y1 / unit);
    text_.append(numbers.data(), end - numbers.data());
    text_.append(chip_.library.layer_names[stack_.layers[level].id]).push_back('\n');
  }

  void print_vias(std::span<const RouteNode> nodes) {
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
      const RouteNode& at = nodes[node];
      if (!covered_[node]) print({at.cell, at.cell}, at.level);
      const auto [low, high] = std::minmax(at.level, nodes[at.parent].level);
      for (int level = low + 1; level < high; ++level) print({at.cell, at.cell}, level);
    }
  }

  // A net within one gcell has no wire, but a detailed router needs a layer to draw one on.
  void print_local(std::span<const RouteNode> nodes) {
    const auto [low, high] = std::ranges::minmax(nodes, {}, &RouteNode::level);
    const int next = std::clamp(high.level + 1, stack_.signal.lowest, stack_.signal.highest);
    for (int level = std::min<int>(low.level, next - 1); level <= std::max<int>(high.level, next);
         ++level)
      print({low.cell, low.cell}, level);
  }

  const chip::Chip& chip_;
  const LayerStack& stack_;
  std::string& text_;
  std::vector<bool> covered_;  // By node: by a wire.
};

}  // namespace

void write_guides(OutputFile& out, const chip::Chip& chip, const LayerStack& stack,
                  const Routes& routes, int threads) {
  std::vector<std::string> texts(kNetsInMemory / kNetsInPiece);
  for (std::size_t first = 0; first < chip.nets.count(); first += kNetsInMemory) {
    const std::size_t count = std::min(kNetsInMemory, chip.nets.count() - first);
    parallel_chunks(count, kNetsInPiece, threads, [&](std::size_t begin, std::size_t end, int) {
      std::string text = std::move(texts[begin / kNetsInPiece]);
      GuidePrinter printer(chip, stack, text);
      for (NetId net = first + begin; net < first + end; ++net) printer.print(net, routes[net]);
      texts[begin / kNetsInPiece] = std::move(text);
    });
    for (std::string& text : texts) {
      out.write(text);
      text.clear();
    }
  }
}

}  // namespace wireloom::route
