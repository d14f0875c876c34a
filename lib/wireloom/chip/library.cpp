#include "wireloom/chip/library.h"

namespace wireloom::chip {

std::string_view NameStyle::plain(std::string_view spelling, std::string& scratch) const {
  const bool usual = divider == '/' && bus_open == '[' && bus_close == ']';
  if (!escapes || (usual && spelling.find('\\') == std::string_view::npos)) return spelling;
  scratch.clear();
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    const char c = spelling[at];
    if (c == '\\' && at + 1 < spelling.size()) {
      scratch += spelling[++at];
    } else if (c == bus_open || c == bus_close) {
      scratch += c == bus_open ? '[' : ']';
    } else {
      scratch += c == divider ? '/' : c;
    }
  }
  return scratch;
}

std::string NameStyle::plain(std::string_view spelling) const {
  std::string scratch;
  return std::string(plain(spelling, scratch));
}

OrientationSet Symmetry::orientations() const {
  if (quarter_turns && (x || y)) return OrientationSet::all();
  OrientationSet allowed;
  allowed.add(Orientation::kN);
  if (x) allowed.add(Orientation::kFS);
  if (y) allowed.add(Orientation::kFN);
  if (quarter_turns || (x && y)) allowed.add(Orientation::kS);
  if (quarter_turns) allowed.add(Orientation::kW);
  if (quarter_turns) allowed.add(Orientation::kE);
  return allowed;
}

const MasterDetail& Library::detail(MasterId master) const {
  static const MasterDetail kNoDetail;
  return master < details.size() ? details[master] : kNoDetail;
}

std::size_t Library::signal_pin_count(MasterId master) const {
  return std::ranges::count(pins_of(master), false, &MasterPin::supply);
}

std::vector<Rect> Library::outline(MasterId master) const {
  const Rect whole = Rect::at({}, masters[master].size);
  std::vector<Rect> parts;
  for (const Shape& shape : detail(master).obstructions) {
    if (layers[shape.layer].is_overlap && overlap(shape.rect, whole))
      parts.push_back(intersection(shape.rect, whole));
  }
  return parts.empty() ? std::vector{whole} : disjoint_union(parts);
}

LayerId Library::layer_named(std::string_view name) {
  const LayerId layer = layer_names.intern(name);
  layers.resize(layer_names.size());
  return layer;
}

std::vector<LayerId> Library::routing_layers() const {
  std::vector<LayerId> routing;
  for (LayerId layer = 0; layer < layers.size(); ++layer) {
    if (layers[layer].level >= 0) routing.push_back(layer);
  }
  std::sort(routing.begin(), routing.end(),
            [&](auto a, auto b) { return layers[a].level < layers[b].level; });
  return routing;
}

}  // namespace wireloom::chip
