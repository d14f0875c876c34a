#include "wireloom/formats/text_graph.h"

#include <fmt/format.h>

#include "wireloom/formats/text_proto.h"

namespace wireloom::formats {
namespace {

class GraphReader {
 public:
  GraphReader(InputFile file, NetlistAssembler& assembler)
      : scanner_(std::move(file)), lexer_(scanner_), assembler_(assembler) {}

  std::optional<PlcFile> read(Header& header) {
    for (;;) {
      comments_.clear();
      const int next = lexer_.peek(
          [&](std::string_view text) { comments_.emplace_back(scanner_.line_number(), text); });
      if (next == TextProtoLexer::kEnd || is_digit(static_cast<char>(next))) return read_attached();
      if (!assembler_.started()) take_comments(header);
      if (!lexer_.accept(',') && !lexer_.accept(';')) read_top_field();
    }
  }

 private:
  void take_comments(Header& header) const {
    for (const auto& [line, text] : comments_) {
      header.read_comment(text, {scanner_.file().name(), line});
    }
  }

  std::optional<PlcFile> read_attached() {
    if (!assembler_.started() && !scanner_.at_line_end()) {
      scanner_.fail(
          "expected a netlist, found what looks like a row of a .plc; name the netlist first");
    }
    PlcFile plc;
    plc.name = scanner_.file().name();
    take_comments(plc.header);
    read_plc_lines(scanner_, plc);
    const bool present =
        !plc.rows.empty() || plc.header.rows || plc.header.settings != StatedSettings();
    return present ? std::optional(std::move(plc)) : std::nullopt;
  }

  void read_top_field() {
    const std::string_view field = lexer_.word("'node'");
    if (field == "node") return lexer_.each_value([&] { read_node(); });
    if (field != "versions" && field != "version" && field != "library" && field != "debug_info") {
      scanner_.fail_expected("'node', as in a Circuit Training netlist", field);
    }
    lexer_.skip_value();
  }

  void read_node() {
    const char closer = lexer_.open_message();
    assembler_.begin_node(lexer_.line());
    for (std::string_view field; lexer_.next_field(closer, field);) {
      const std::int64_t line = lexer_.line();
      if (field == "attr") {
        lexer_.each_value([&] { read_attribute(); });
      } else if (field == "input") {
        lexer_.each_value([&] { assembler_.add_input(lexer_.string_value(), line); });
      } else if (field == "name") {
        assembler_.set_name(lexer_.string_value(), line);
      } else if (field == "op" || field == "device" || field.starts_with("experimental_")) {
        lexer_.skip_value();
      } else {
        scanner_.fail_expected("'name', 'input', 'attr' or '}'", field);
      }
    }
    assembler_.end_node();
  }

  // The value may come before the key, so it is held until the attribute closes.
  void read_attribute() {
    const char closer = lexer_.open_message();
    Attribute attribute = Attribute::kUnknown;
    bool has_key = false;
    number_.reset();
    text_.clear();
    value_line_ = lexer_.line();
    for (std::string_view field; lexer_.next_field(closer, field);) {
      if (field == "key") {
        if (has_key) scanner_.fail("a second key in one attribute: each needs its own 'attr'");
        has_key = true;
        attribute = attribute_named(lexer_.string_value());
      } else if (field == "value") {
        read_value();
      } else {
        scanner_.fail_expected("'key', 'value' or '}'", field);
      }
    }
    if (number_) {
      assembler_.set_number(attribute, *number_, value_line_);
    } else {
      assembler_.set_text(attribute, text_, value_line_);
    }
  }

  void read_value() {
    const char closer = lexer_.open_message();
    for (std::string_view field; lexer_.next_field(closer, field);) {
      value_line_ = lexer_.line();
      if (field == "f" || field == "i") {
        number_ = lexer_.number_value();
      } else if (field == "placeholder" || field == "s") {
        text_ = lexer_.string_value();
      } else {
        lexer_.skip_value();
      }
    }
  }

  Scanner scanner_;
  TextProtoLexer lexer_;
  NetlistAssembler& assembler_;
  std::vector<std::pair<std::int64_t, std::string>> comments_;  // Since the last node, with lines.
  std::optional<double> number_;
  std::string text_;
  std::int64_t value_line_ = 0;
};

}  // namespace

std::optional<PlcFile> read_text_graph(InputFile file, NetlistAssembler& assembler,
                                       Header& header) {
  return GraphReader(std::move(file), assembler).read(header);
}

}  // namespace wireloom::formats
