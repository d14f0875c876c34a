#include <filesystem>
#include <utility>

#include "wireloom/base/tally.h"
#include "wireloom/formats/bookshelf/bookshelf.h"
#include "wireloom/formats/bookshelf/fields.h"

namespace wireloom::formats {
namespace {

namespace fs = std::filesystem;

enum class Terminal : std::uint8_t { kNo, kBlocking, kTransparent };

// A count at the top of a file. Too few entries mean a file that was cut off.
class StatedTotal {
 public:
  explicit StatedTotal(std::string_view key) : key_(key) {}

  bool read(Fields& in) {
    if (!in.accept_key(key_)) return false;
    where_ = in.scanner().location();
    total_ = static_cast<std::size_t>(in.number("a count", 0, 1e18));
    return true;
  }

  void check(std::size_t found, Monitor& monitor) const {
    if (!total_ || *total_ == found) return;
    const std::string fault = fmt::format("{} says {}, but the file has {}", key_, *total_, found);
    if (found < *total_) throw InputError(where_, fault + "; is it cut off?");
    monitor.warn(at_location(where_, fault));
  }

 private:
  std::string_view key_;
  Location where_;
  std::optional<std::size_t> total_;
};

class BookshelfReader {
 public:
  BookshelfReader(const BookshelfOptions& options, Chip& chip, Monitor& monitor)
      : options_(options), chip_(chip), monitor_(monitor) {}

  void nodes(Fields in) {
    StatedTotal total("NumNodes");
    while (in.next_line()) {
      if (total.read(in) || in.accept_key("NumTerminals")) continue;
      const std::string_view name = in.name();
      const std::uint32_t id = chip_.instance_names.intern(name);
      if (id != chip_.instance_count())
        in.scanner().fail(fmt::format("a second node {}", quote_excerpt(name)));
      const Length width = in.length("a width", false);
      chip_.library.masters.push_back(
          {{width, in.length("a height", false)}, MasterClass::kCell, {true, true}});
      chip_.add_instance(id);
      const std::string_view kind = in.word();
      const bool transparent = equals_ignoring_case(kind, "terminal_NI");
      if (!kind.empty() && !transparent && !equals_ignoring_case(kind, "terminal")) {
        in.scanner().fail_expected("terminal or terminal_NI", kind);
      }
      terminal_.push_back(kind.empty()  ? Terminal::kNo
                          : transparent ? Terminal::kTransparent
                                        : Terminal::kBlocking);
      in.expect_end();
    }
    total.check(chip_.instance_count(), monitor_);
    if (chip_.masters.empty()) in.scanner().fail("the file has no nodes");
  }

  void nets(Fields in) {
    StatedTotal net_total("NumNets");
    StatedTotal pin_total("NumPins");
    std::vector<chip::MasterPin> pins;
    while (in.next_line()) {
      if (net_total.read(in) || pin_total.read(in)) continue;
      if (!in.accept_key("NetDegree")) in.scanner().fail_expected("NetDegree", in.name());
      auto degree = static_cast<std::size_t>(in.number("a degree", 0, kMaxNetPins - pins.size()));
      const std::string name =
          in.at_end() ? fmt::format("net{}", chip_.nets.count()) : std::string(in.name());
      for (; degree > 0; --degree) {
        if (!in.next_line() || in.accept_key("NetDegree")) {
          in.scanner().fail(
              fmt::format("net {} lacks {}", quote_excerpt(name), counted(degree, "pin")));
        }
        chip_.nets.connections.push_back({node(in), 0});
        pins.push_back(pin(in));
      }
      chip_.nets.end_net(name);
    }
    net_total.check(chip_.nets.count(), monitor_);
    pin_total.check(pins.size(), monitor_);
    if (chip_.nets.count() == 0) in.scanner().fail("the file has no nets");
    give_pins_to_masters(pins);
  }

  void weights(Fields in) {
    NameTable names;
    std::vector<NetId> net_named;
    for (NetId net = 0; net < chip_.nets.count(); ++net) {
      if (names.intern(chip_.nets.name[net]) == net_named.size()) net_named.push_back(net);
    }
    while (in.next_line()) {
      if (const auto id = names.find(in.name())) {
        chip_.nets.weight[net_named[*id]] = in.number("a weight", 0, kMaxLengthUm);
      } else {
        ++chip_.ignored["node weight"];
      }
    }
  }

  PlText placement(Fields in) {
    PlText text{std::vector<PlText::Entry>(chip_.instance_count())};
    while (in.next_line()) {
      const std::uint32_t id = node(in);
      PlText::Entry& entry = text.entries[id];
      if (std::exchange(entry.listed, true)) {
        in.scanner().fail(
            fmt::format("a second position for {}", quote_excerpt(chip_.instance_names[id])));
      }
      entry.position.begin = in.next_word_offset();
      Pose& pose = chip_.poses[id];
      pose.corner.x = in.length("an x");
      pose.corner.y = in.length("a y");
      pose.status = Status::kPlaced;
      if (in.accept_colon() && !in.scanner().rest().starts_with('/')) {
        const std::string_view word = in.word();
        const std::optional<Orientation> orientation = parse_orientation(word);
        if (!orientation) in.scanner().fail_expected("an orientation", word);
        pose.orientation = *orientation;
      }
      entry.position.end = in.last_word_end();
      const std::string_view flag = in.name();
      if (equals_ignoring_case(flag, "/FIXED_NI")) {
        terminal_[id] = Terminal::kTransparent;
      } else if (!flag.empty() && !equals_ignoring_case(flag, "/FIXED")) {
        in.scanner().fail_expected("/FIXED or /FIXED_NI", flag);
      }
      if (!flag.empty() || terminal_[id] != Terminal::kNo) pose.status = Status::kFixed;
      in.expect_end();
    }
    if (in.bytes_read() == 0) in.scanner().fail("the file is empty");
    text.bytes = in.bytes_read();
    text.ends_in_newline = in.ends_in_newline();
    Tally unlisted;
    for (std::uint32_t id = 0; id < text.entries.size(); ++id) {
      if (text.entries[id].listed) continue;
      if (terminal_[id] == Terminal::kBlocking) {
        in.scanner().fail(fmt::format("the terminal {} has no position; is the file cut off?",
                                      quote_excerpt(chip_.instance_names[id])));
      }
      unlisted.add(chip_.instance_names[id]);
    }
    unlisted.warn(monitor_, in.scanner().file().name(), "node", "without a position");
    return text;
  }

  void rows(Fields in) {
    StatedTotal total("NumRows");
    std::size_t count = 0;
    while (in.next_line()) {
      if (total.read(in)) continue;
      const std::string_view word = in.word();
      if (!equals_ignoring_case(word, "CoreRow")) in.scanner().fail_expected("CoreRow", word);
      if (equals_ignoring_case(in.word(), "Vertical"))
        in.scanner().fail("vertical rows are not supported");
      row(in);
      ++count;
    }
    total.check(count, monitor_);
    if (chip_.rows.empty()) in.scanner().fail("the file has no rows");
  }

  void shapes(Fields in) {
    while (in.next_line()) {
      if (in.accept_key("NumNonRectangularNodes")) continue;
      shaped_.push_back(node(in));
      in.accept_colon();
      for (double left = in.number("a count", 0, 1e9); left >= 1; --left) {
        if (!in.next_line()) in.scanner().fail("the file ends inside a node's shapes");
        in.name();
        const Xy low{in.length("an x"), in.length("a y")};
        chip_.blockages.push_back(
            {Rect::at(low, {in.length("a width", false), in.length("a height", false)})});
      }
    }
  }

  void classify() {
    const Rect core = chip_.core();
    const double tallest_cell_um = to_um(chip_.row_height()) * options_.macro_rows + 1e-7;
    chip_.die = core;
    for (InstanceId id = 0; id < chip_.instance_count(); ++id) {
      chip::Master& master = chip_.library.masters[id];
      const bool fixed = is_fixed(chip_.poses[id].status);
      const Rect box = chip_.rect(id, chip_.poses[id]);
      if (fixed) chip_.die = hull(chip_.die, box);
      const bool tiny = to_um(std::max(master.size.x, master.size.y) - 1) * options_.scale <= 1;
      const bool terminal = terminal_[id] == Terminal::kBlocking;
      if (terminal_[id] == Terminal::kTransparent ||
          (terminal && (tiny || !fixed || !overlap(box, core)))) {
        master.kind = MasterClass::kTerminal;
      } else if (!terminal && chip_.instance_names[id].starts_with(kSoftMacroPrefix)) {
        master.kind = MasterClass::kSoftMacro;
      } else if (terminal || to_um(master.size.y) > tallest_cell_um) {
        master.kind = MasterClass::kMacro;
      }
    }
    for (const std::uint32_t id : shaped_) chip_.library.masters[id].kind = MasterClass::kCover;
    forget_pile();
  }

 private:
  std::uint32_t node(Fields& in) const {
    const std::string_view rest = in.scanner().rest();
    const std::string_view name(rest.begin(), std::find_if(rest.begin(), rest.end(), is_blank));
    if (const auto id = chip_.instance_names.find(name)) {
      in.name();
      return *id;
    }
    if (const auto id = chip_.instance_names.find(in.word())) return *id;  // Before a glued colon.
    in.scanner().fail(fmt::format("there is no node {}", quote_excerpt(name)));
  }

  static chip::MasterPin pin(Fields& in) {
    chip::MasterPin pin{.offset = {}, .direction = Direction::kInout};
    const std::string_view direction = in.word();
    if (equals_ignoring_case(direction, "I")) {
      pin.direction = Direction::kInput;
    } else if (equals_ignoring_case(direction, "O")) {
      pin.direction = Direction::kOutput;
    } else if (!direction.empty() && !equals_ignoring_case(direction, "B")) {
      in.scanner().fail_expected("I, O or B", direction);
    }
    if (in.accept_colon() && !in.at_end())
      pin.offset = {in.length("an offset"), in.length("an offset")};
    if (!in.accept_colon()) in.expect_end();  // Some sets go on with the pin's size and name.
    return pin;
  }

  // `pins` is by connection. A master's pins are numbered in order of appearance.
  void give_pins_to_masters(const std::vector<chip::MasterPin>& pins) {
    Library& library = chip_.library;
    for (const Connection connection : chip_.nets.connections)
      ++library.masters[connection.instance].end_pin;
    std::uint32_t total = 0;
    for (chip::Master& master : library.masters) {
      for (std::uint32_t i = 0; i < master.end_pin; ++i)
        library.pin_names.push_back(fmt::format("p{}", i));
      master.first_pin = total;
      total += std::exchange(master.end_pin, total);
    }
    library.pins.resize(total);
    for (std::size_t i = 0; i < pins.size(); ++i) {
      Connection& connection = chip_.nets.connections[i];
      connection.pin = library.masters[connection.instance].end_pin++;
      library.pins[connection.pin] = pins[i];
    }
  }

  void row_field(Fields& in, chip::Row& row, std::vector<chip::Row>& pieces) const {
    if (in.accept_key("Coordinate")) {
      row.origin.y = in.length("a coordinate");
    } else if (in.accept_key("Height")) {
      row.site_size.y = in.length("a height", false);
    } else if (in.accept_key("Sitewidth")) {
      row.site_size.x = in.length("a width", false);
    } else if (in.accept_key("Sitespacing")) {
      row.step = in.length("a spacing", false);
    } else if (in.accept_key("Siteorient")) {
      row.orientation = parse_orientation(in.word()).value_or(Orientation::kN);
    } else if (in.accept_key("Sitesymmetry")) {
      in.word();
    } else if (in.accept_key("SubrowOrigin")) {
      pieces.emplace_back().origin.x = in.length("a coordinate");
      pieces.back().sites = 0;
    } else if (!pieces.empty() && in.accept_key("NumSites")) {
      pieces.back().sites = static_cast<int>(in.number("a count", 0, INT32_MAX));
    } else {
      in.scanner().fail_expected("a field of a row, or End", in.name());
    }
  }

  void row(Fields& in) {
    chip::Row row;
    std::vector<chip::Row> pieces;
    for (;;) {
      if (in.at_end() && !in.next_line()) in.scanner().fail("the file ends inside a row");
      const std::string_view rest = in.scanner().rest();
      if (equals_ignoring_case(rest.substr(0, 3), "End")) break;
      row_field(in, row, pieces);
    }
    // A site is as wide as its spacing, whatever Sitewidth says.
    row.site_size.x = row.step = row.step > 0 ? row.step : row.site_size.x;
    if (row.site_size.area_um2() <= 0)
      in.scanner().fail("the row needs a Height and a Sitespacing");
    for (const chip::Row& piece : pieces) {
      row.origin.x = piece.origin.x;
      row.sites = piece.sites;
      if (row.sites * to_um(row.step) > kMaxLengthUm) in.scanner().fail("the row is too long");
      if (row.sites > 0) chip_.rows.push_back(row);
    }
  }

  // Movable nodes that all lie at one spot have not been placed.
  void forget_pile() {
    std::optional<Xy> spot;
    std::size_t count = 0;
    for (const Pose& pose : chip_.poses.instances) {
      if (pose.status != Status::kPlaced) continue;
      if (spot && *spot != pose.corner) return;
      spot = pose.corner;
      ++count;
    }
    for (Pose& pose : chip_.poses.instances) {
      if (count > 1 && pose.status == Status::kPlaced) pose.status = Status::kUnplaced;
    }
  }

  const BookshelfOptions& options_;
  Chip& chip_;
  Monitor& monitor_;
  std::vector<Terminal> terminal_;
  std::vector<std::uint32_t> shaped_;
};

}  // namespace

const std::string* BookshelfFiles::find(std::string_view extension) const {
  for (const std::string& path : paths) {
    std::string_view name = path;
    if (name.ends_with(".gz")) name.remove_suffix(3);
    if (name.ends_with(extension)) return &path;
  }
  return nullptr;
}

BookshelfFiles read_aux(InputFile file) {
  BookshelfFiles files{file.name(), {}};
  Fields in(std::move(file), 1);
  if (!in.next_line() || in.word().empty() || !in.accept_colon()) {
    in.scanner().fail("expected 'RowBasedPlacement :' and the names of the files");
  }
  const Location where = in.scanner().location();
  do {
    for (std::string_view name = in.name(); !name.empty(); name = in.name()) {
      std::string path = fs::path(files.aux).parent_path() / name;
      std::error_code ignored;
      if (!fs::exists(path, ignored) && fs::exists(path + ".gz", ignored)) path += ".gz";
      files.paths.push_back(std::move(path));
    }
  } while (in.next_line());
  for (const std::string_view needed : {".nodes", ".nets", ".pl", ".scl"}) {
    if (files.find(needed) == nullptr)
      throw InputError(where, fmt::format("no {} file is listed", needed));
  }
  return files;
}

PlText read_bookshelf(const BookshelfFiles& files, InputFile pl, const FileOpener& open,
                      const BookshelfOptions& options, Chip& chip, Monitor& monitor) {
  const auto fields = [&](std::string_view extension) {
    return Fields(open(*files.find(extension)), options.scale);
  };
  chip.file = files.aux;
  chip.name = fs::path(files.aux).stem();
  chip.style.escapes = false;
  BookshelfReader reader(options, chip, monitor);
  reader.nodes(fields(".nodes"));
  reader.nets(fields(".nets"));
  if (files.find(".wts") != nullptr) reader.weights(fields(".wts"));
  PlText text = reader.placement(Fields(std::move(pl), options.scale));
  reader.rows(fields(".scl"));
  if (files.find(".shapes") != nullptr) reader.shapes(fields(".shapes"));
  if (files.find(".route") != nullptr) chip.ignored[".route file"] = 1;
  reader.classify();
  return text;
}

}  // namespace wireloom::formats
