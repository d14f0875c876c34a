#include "wireloom/formats/header.h"

#include <fmt/format.h>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

// Matches one comment against the forms of the header lines.
class CommentReader {
 public:
  CommentReader(std::string_view comment, const Location& where) : rest_(comment), where_(where) {}

  // Consumes `literal`, in which a blank stands for any number of blanks, even none.
  bool accept(std::string_view literal) {
    std::string_view rest = rest_;
    for (const std::string_view word : split(literal, ' ')) {
      rest = trim(rest);
      if (!equals_ignoring_case(rest.substr(0, word.size()), word)) return false;
      rest.remove_prefix(word.size());
    }
    rest_ = trim(rest);
    return true;
  }

  // A key followed by words, not numbers, is free text that happens to begin like a setting.
  bool accept_key(std::string_view key) {
    CommentReader ahead = *this;
    if (!ahead.accept(key)) return false;
    const bool is_prose = !ahead.rest_.empty() && is_letter(ahead.rest_[0]);
    return (!is_prose || ahead.accept("nan") || ahead.accept("inf")) && accept(key);
  }

  void expect(std::string_view literal) {
    if (!accept(literal))
      fail(fmt::format("expected '{}', found {}", literal, quote_excerpt(rest_)));
  }

  double number(std::string_view what, double min, double max = kMaxMagnitude) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t}"));
    rest_ = trim(rest_.substr(word.size()));
    const std::optional<double> value = parse_number<double>(word);
    if (!value || *value < min || *value > max) {
      fail(fmt::format("expected {} from {:g} to {:g}, found {}", what, min, max,
                       quote_excerpt(word)));
    }
    return *value;
  }

  int whole_number(std::string_view what, double min, double max) {
    const double value = number(what, min, max);
    if (value != std::floor(value)) fail(fmt::format("{} must be whole, not {}", what, value));
    return static_cast<int>(value);
  }

  GridSize grid(std::string_view rows_key) {
    const int columns = whole_number("a number of grid columns", 1, kMaxGridSide);
    expect(rows_key);
    return {columns, whole_number("a number of grid rows", 1, kMaxGridSide)};
  }

  Size canvas(std::string_view height_key) {
    const double width = number("a canvas width", kMinCanvasUm);
    expect(height_key);
    return {width, number("a canvas height", kMinCanvasUm)};
  }

  CanvasOrigin origin() {
    CanvasOrigin origin{{coordinate(), coordinate()}};
    if (accept("Database units :")) origin.units_per_um = whole_number("a count", 0, INT32_MAX);
    if (accept("Turned macros :")) origin.turned_macros = whole_number("a count", 0, kMaxNodes);
    return origin;
  }

  // "{0 0} {W H}" as Circuit Training writes it, or "{0 0 W H}" as Innovus does.
  Size bounding_box() {
    coordinate();
    coordinate();
    accept("} {");
    return canvas("");
  }

  Routes routes(double min) {
    const double horizontal = number("routes per micron", min);
    expect("ver :");
    return {horizontal, number("routes per micron", min)};
  }

  Blockage blockage() {
    const Blockage result{{coordinate(), coordinate(), coordinate(), coordinate()}, coordinate()};
    if (const char* fault = blockage_fault(result)) fail(fault);
    return result;
  }

  [[nodiscard]] std::optional<std::string> name() const {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    const bool plain = std::all_of(word.begin(), word.end(), [](char c) {
      return is_letter(c) || is_digit(c) || c == '_' || c == '-';
    });
    return plain && !word.empty() ? std::optional<std::string>(word) : std::nullopt;
  }

 private:
  double coordinate() { return number("a number", -kMaxMagnitude); }
  [[noreturn]] void fail(std::string_view message) const { throw InputError(where_, message); }

  std::string_view rest_;
  const Location& where_;
};

// A header pasted from a web page has no-break spaces, which would hide its settings.
std::string with_plain_blanks(std::string_view comment) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string plain;
  while (!comment.empty()) {
    const bool no_break = comment.starts_with(kNoBreakSpace);
    plain += no_break ? ' ' : comment[0];
    comment.remove_prefix(no_break ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

bool read_setting(CommentReader& in, StatedSettings& settings) {
  if (in.accept_key("Columns :")) {
    settings.grid = in.grid("Rows :");
  } else if (in.accept_key("Congestion Columns :")) {
    settings.congestion_grid = in.grid("Congestion Rows :");
  } else if (in.accept_key("Width :")) {
    settings.canvas_um = in.canvas("Height :");
  } else if (in.accept_key("FP bbox : {")) {
    const Size canvas = in.bounding_box();
    if (!settings.canvas_um) settings.canvas_um = canvas;
  } else if (in.accept_key("Routes per micron , hor :")) {
    settings.routes = in.routes(kMinRoutesPerUm);
  } else if (in.accept_key("Routes used by macros , hor :")) {
    settings.macro_routes = in.routes(0);
  } else if (in.accept_key("Smoothing factor :")) {
    settings.smoothing = static_cast<int>(in.number("a smoothing factor", 0, kMaxGridSide));
  } else if (in.accept_key("Blockage :")) {
    if (!settings.blockages) settings.blockages.emplace();
    settings.blockages->push_back(in.blockage());
  } else if (in.accept_key("Overlap threshold :")) {
    settings.overlap_threshold = in.number("an overlap threshold", 0);
  } else if (in.accept("Block :")) {
    settings.block = in.name();
  } else if (in.accept_key("Canvas origin :")) {
    settings.origin = in.origin();
  } else if (in.accept("Project :")) {
    settings.project = in.name();
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::array<std::pair<std::string_view, std::size_t>, 8> named_counts(const NodeCounts& counts) {
  return {{{"HARD_MACROs", counts.hard_macros},
           {"HARD_MACRO_PINs", counts.hard_macro_pins},
           {"MACROs", counts.hard_macros + counts.soft_macros},
           {"MACRO_PINs", counts.hard_macro_pins + counts.soft_macro_pins},
           {"PORTs", counts.ports},
           {"SOFT_MACROs", counts.soft_macros},
           {"SOFT_MACRO_PINs", counts.soft_macro_pins},
           {"STDCELLs", counts.cells}}};
}

std::string origin_line(const Settings& settings) {
  if (!settings.origin) return "";
  const auto [corner, units, turned] = *settings.origin;
  std::string line =
      fmt::format("# Canvas origin : {} {}", format_decimal(corner.x), format_decimal(corner.y));
  if (units > 0) line += fmt::format("  Database units : {}", units);
  if (turned > 0) line += fmt::format("  Turned macros : {}", turned);
  return line + '\n';
}

void Header::read_comment(std::string_view comment, const Location& where) {
  constexpr std::size_t kMaxOtherComments = 1000;
  const std::string plain = with_plain_blanks(comment);
  comment = trim(plain);
  if (comment.empty()) return;
  CommentReader in(comment, where);
  if (read_setting(in, settings)) return;
  if (in.accept_key("Placed nodes :")) {
    rows = in.whole_number("a count", 0, kMaxNodes);
    return;
  }
  for (const auto& [key, unused] : named_counts({})) {
    if (!comment.starts_with(key) || !in.accept_key(fmt::format("{} :", key))) continue;
    const std::size_t value = in.whole_number("a count", 0, kMaxNodes);
    counts.push_back({key, value, where.line});
    return;
  }
  if (other_comments.size() < kMaxOtherComments) other_comments.emplace_back(comment);
}

}  // namespace wireloom::formats
