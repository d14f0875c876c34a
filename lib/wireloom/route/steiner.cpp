#include "wireloom/route/steiner.h"

#include <algorithm>
#include <utility>

#include "wireloom/route/spanning_tree.h"

namespace wireloom::route {
namespace {

// OpenROAD's weight of the path from the driver.
constexpr float kAlpha = 0.3F;

// OpenROAD takes the shortest tree instead where the edges of a net of up to this size may cross.
constexpr std::size_t kMostUntangledPins = 100;

constexpr std::uint32_t kNoNode = UINT32_MAX;

chip::Xy median(chip::Xy a, chip::Xy b, chip::Xy c) {
  const auto middle = [](chip::Length p, chip::Length q, chip::Length r) {
    return std::max(std::min(p, q), std::min(std::max(p, q), r));
  };
  return {middle(a.x, b.x, c.x), middle(a.y, b.y, c.y)};
}

bool share_corner(const chip::Rect& a, const chip::Rect& b) {
  return (a.x0 == b.x0 || a.x0 == b.x1 || a.x1 == b.x0 || a.x1 == b.x1) &&
         (a.y0 == b.y0 || a.y0 == b.y1 || a.y1 == b.y0 || a.y1 == b.y1);
}

}  // namespace

struct SteinerBuilder::Workspace {
  // The two edges of a node that could share the most wire: to `child`, and to `other`.
  struct Merge {
    chip::Length gain = 0;
    std::uint32_t child = kNoNode;
    std::uint32_t other = kNoNode;
  };
  struct Node {
    std::uint32_t first_child = kNoNode;
    std::uint32_t next_sibling = kNoNode;
    Merge merge;
  };

  SteinerTree tree;
  SpanningTreeBuilder spanning;
  std::vector<Node> nodes;
  std::vector<std::pair<chip::Length, std::uint32_t>> gains;  // A heap, with outdated entries.
  std::vector<chip::Rect> boxes;

  void build_small(std::span<const chip::Xy> pins, std::uint32_t driver) {
    tree.nodes.assign(pins.begin(), pins.end());
    tree.order.assign(1, driver);
    std::uint32_t hub = driver;
    if (pins.size() == 3) {
      const chip::Xy middle = median(pins[0], pins[1], pins[2]);
      if (middle != pins[driver]) {
        hub = std::ranges::find(pins, middle) - pins.begin();
        if (hub == pins.size()) tree.nodes.push_back(middle);
        tree.order.push_back(hub);
      }
    }
    tree.parent.assign(tree.nodes.size(), hub);
    tree.parent[hub] = tree.parent[driver] = driver;
    for (std::uint32_t pin = 0; pin < pins.size(); ++pin) {
      if (pin != driver && pin != hub) tree.order.push_back(pin);
    }
  }

  void build(std::span<const chip::Xy> pins, std::uint32_t driver, float alpha) {
    tree.nodes.assign(pins.begin(), pins.end());
    tree.parent.resize(pins.size());
    spanning.build(pins, driver, alpha, tree.parent);
    nodes.assign(pins.size(), {});
    for (std::uint32_t pin = 0; pin < pins.size(); ++pin) {
      if (pin != driver) link(pin, tree.parent[pin]);
    }
    gains.clear();
    for (std::uint32_t pin = 0; pin < pins.size(); ++pin) find_merge(pin);
    while (!gains.empty()) {
      std::ranges::pop_heap(gains);
      const auto [gain, node] = gains.back();
      gains.pop_back();
      if (gain == nodes[node].merge.gain) merge(node);
    }
  }

  void link(std::uint32_t child, std::uint32_t parent) {
    tree.parent[child] = parent;
    nodes[child].next_sibling = std::exchange(nodes[parent].first_child, child);
  }

  void move(std::uint32_t child, std::uint32_t new_parent) {
    std::uint32_t* slot = &nodes[tree.parent[child]].first_child;
    while (*slot != child) slot = &nodes[*slot].next_sibling;
    *slot = nodes[child].next_sibling;
    link(child, new_parent);
  }

  void find_merge(std::uint32_t node) {
    const chip::Xy at = tree.nodes[node];
    Merge best;
    const auto consider = [&](std::uint32_t child, std::uint32_t other) {
      const chip::Length gain = distance(at, median(at, tree.nodes[child], tree.nodes[other]));
      if (gain > best.gain) best = {gain, child, other};
    };
    for (std::uint32_t a = nodes[node].first_child; a != kNoNode; a = nodes[a].next_sibling) {
      consider(a, tree.parent[node]);
      for (std::uint32_t b = nodes[a].next_sibling; b != kNoNode; b = nodes[b].next_sibling) {
        consider(a, b);
      }
    }
    const bool is_listed = best.gain == nodes[node].merge.gain;
    nodes[node].merge = best;
    if (best.gain == 0 || is_listed) return;
    gains.emplace_back(best.gain, node);
    std::ranges::push_heap(gains);
  }

  // Joins the node and two neighbours at their median, which may be one of those two.
  void merge(std::uint32_t node) {
    const auto [gain, child, other] = std::exchange(nodes[node].merge, {});
    const chip::Xy middle = median(tree.nodes[node], tree.nodes[child], tree.nodes[other]);
    const bool is_parent = other == tree.parent[node];
    std::uint32_t hub = middle == tree.nodes[child] ? child : other;
    if (middle != tree.nodes[hub]) {
      hub = nodes.size();
      nodes.emplace_back();
      tree.nodes.push_back(middle);
      tree.parent.push_back(kNoNode);
      link(hub, node);
      move(child, hub);
    }
    if (hub == other) {
      move(child, other);
    } else if (is_parent) {
      move(hub, other);
      move(node, hub);
    } else {
      move(other, hub);
    }
    for (const std::uint32_t changed : {node, child, other}) find_merge(changed);
    if (hub != child && hub != other) find_merge(hub);
  }

  // Whether the boxes of two edges meet, other than at a corner of both.
  bool is_tangled() {
    boxes.clear();
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
      if (tree.edge_length(node) == 0) continue;
      const chip::Rect box =
          hull(chip::Rect::at(tree.nodes[node]), chip::Rect::at(tree.nodes[tree.parent[node]]));
      for (const chip::Rect& earlier : boxes) {
        const chip::Xy common = intersection(box, earlier).size();
        if ((common.x | common.y) >= 0 && !share_corner(box, earlier)) return true;
      }
      boxes.push_back(box);
    }
    return false;
  }

  void order_from(std::uint32_t driver) {
    tree.order.assign(1, driver);
    for (std::size_t next = 0; next < tree.order.size(); ++next) {
      for (std::uint32_t child = nodes[tree.order[next]].first_child; child != kNoNode;
           child = nodes[child].next_sibling) {
        tree.order.push_back(child);
      }
    }
  }
};

chip::Length SteinerTree::length() const {
  chip::Length sum = 0;
  for (std::uint32_t node = 0; node < nodes.size(); ++node) sum += edge_length(node);
  return sum;
}

SteinerBuilder::SteinerBuilder() : work_(std::make_unique<Workspace>()) {}
SteinerBuilder::SteinerBuilder(SteinerBuilder&&) noexcept = default;
SteinerBuilder& SteinerBuilder::operator=(SteinerBuilder&&) noexcept = default;
SteinerBuilder::~SteinerBuilder() = default;

const SteinerTree& SteinerBuilder::build(std::span<const chip::Xy> pins, std::uint32_t driver) {
  if (pins.empty()) {
    work_->tree.nodes.clear();
    work_->tree.parent.clear();
    work_->tree.order.clear();
  } else if (pins.size() <= 3) {
    work_->build_small(pins, driver);
  } else {
    work_->build(pins, driver, kAlpha);
    if (pins.size() <= kMostUntangledPins && work_->is_tangled()) work_->build(pins, driver, 0);
    work_->order_from(driver);
  }
  return work_->tree;
}

}  // namespace wireloom::route
