#include "wireloom/formats/lefdef/def_words.h"

namespace wireloom::formats {
namespace {

// Only ties to signal pins are kept: every cell has its supplies. A name that is not known is
// passed over, since this section may come before the components.
void read_supply_connections(DefWords& in, Chip& chip, DefText& text, chip::SupplyNet& net) {
  std::string scratch;
  while (in.peek() == '(') {
    const std::uint64_t begin = in.offset();
    in.expect('(');
    const std::optional<InstanceId> id = chip.instance_names.find(in.word("a component"));
    const std::string_view name = chip.style.plain(in.inner_word("a pin"), scratch);
    const auto pin = id ? chip.library.find_pin(chip.masters[*id], name) : std::nullopt;
    if (pin && !chip.library.pins[*pin].supply()) net.connections.push_back({*id, *pin});
    if (pin && chip.library.pins[*pin].supply()) net.use = chip.library.pins[*pin].use;
    if (in.accept('+')) in.inner_word("SYNTHESIZED");
    in.expect(')');
    if (id) text.mentions.emplace_back(*id, ByteRange{begin, in.offset()});
  }
}

// "layer width [+ SHAPE kind] [+ STYLE n] points and vias", again after each NEW.
void read_special_wires(DefWords& in, Chip& chip, chip::SupplyNet& net) {
  do {
    const LayerId layer = chip.library.layer_named(in.word("a layer"));
    const Length half = in.length("a width", 0) / 2;
    while (in.accept('+')) {
      in.word("SHAPE or STYLE");
      in.word("a value");
    }
    std::optional<Xy> last;
    Length last_extension = 0;
    for (char next = in.peek(); next != '+' && next != ';'; next = in.peek()) {
      if (next != '(') {
        if (!in.at("NEW")) in.word("a point or a via");
        if (in.at("NEW")) break;
        continue;
      }
      Length extension = 0;
      const Xy at = in.point(&extension);
      if (last && *last != at) {
        const Length along = std::max(extension, last_extension);
        const Rect line = hull(Rect::at(*last), Rect::at(at));
        net.wires.push_back(
            {layer, line.grown(last->y == at.y ? Xy{along, half} : Xy{half, along})});
      }
      last = at;
      last_extension = extension;
    }
  } while (in.accept("NEW"));
}

}  // namespace

void read_special_net(DefWords& in, Chip& chip, DefText& text) {
  chip::SupplyNet net{std::string(in.word("a net's name"))};
  read_supply_connections(in, chip, text, net);
  for (auto key = in.next_option(); !key.empty(); key = in.next_option()) {
    if (is(key, "USE")) {
      if (const Use use = in.use(); is_supply(use)) net.use = use;
    } else if (is_any(key, {"ROUTED", "FIXED", "COVER", "SHIELD"})) {
      if (is(key, "SHIELD")) in.word("a net");
      if (in.peek() != '+' && in.peek() != ';') read_special_wires(in, chip, net);
    } else if (is_any(key, {"RECT", "POLYGON"})) {
      const LayerId layer = chip.library.layer_named(in.word("a layer"));
      while (in.peek() != '(') in.word("a point");
      for (const Rect& rect : chip::polygon_rects(in.points())) net.wires.push_back({layer, rect});
    }
  }
  chip.supplies.push_back(std::move(net));
}

}  // namespace wireloom::formats
