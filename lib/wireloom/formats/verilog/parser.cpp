#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/formats/verilog/tokens.h"

namespace wireloom::formats::verilog {
namespace {

class ModuleParser {
 public:
  ModuleParser(Tokens& in, Modules& modules, Module& module)
      : in_(in), modules_(modules), module_(module) {}

  void parse() {
    in_.forget_parameters();
    if (in_.accept('#')) {
      in_.expect('(');
      in_.read_parameters();
      in_.expect(')');
    }

    if (in_.accept('(')) {
      if (at_direction()) {
        declared_ports();
      } else {
        listed_ports_ = in_.until_closed();
      }
    }
    in_.expect(';');
    while (!in_.at("endmodule")) item();
  }

  // An old-style header names wires that only the body declares, so it is read last.
  void read_listed_ports() {
    if (listed_ports_.empty()) return;
    listed_ports_.push_back({TokenKind::kSymbol, ")"});
    in_.replay(listed_ports_);
    do {
      module_.ports.push_back(binding(true));
    } while (in_.accept(','));
    in_.expect(')');
  }

 private:
  [[nodiscard]] bool at_direction() const { return in_.at_any({"input", "output", "inout"}); }
  [[nodiscard]] bool at_net_type() const {
    return in_.at_any({"wire", "tri", "reg", "logic", "supply0", "supply1", "wand", "wor", "tri0",
                       "tri1", "triand", "trior", "trireg", "uwire"});
  }

  // Of an instance; also a delay.
  void skip_parameters() {
    if (!in_.accept('#')) return;
    if (in_.accept('(')) {
      in_.until_closed();
      return;
    }
    in_.take();
    if (in_.accept('.')) in_.take();
  }

  Signal range() {
    Signal bus;
    in_.expect('[');
    bus.left = in_.integer(module_);
    in_.expect(':');
    bus.right = in_.integer(module_);
    in_.expect(']');
    if (bus.width() > kMaxWidth) in_.fail(fmt::format("the bus is wider than {} bits", kMaxWidth));
    return bus;
  }

  // What stands before the names of a declaration.
  Signal shape() {
    Signal signal;
    if (at_direction()) {
      signal.direction = in_.at("input")    ? Direction::kInput
                         : in_.at("output") ? Direction::kOutput
                                            : Direction::kInout;
      in_.take();
    }
    while (at_net_type() || in_.at_any({"signed", "unsigned", "vectored", "scalared"})) {
      if (in_.at_any({"supply0", "supply1"}))
        signal.supply = in_.at("supply0") ? Use::kGround : Use::kPower;
      in_.take();
    }
    if (in_.at('[')) {
      const Signal bus = range();
      signal.bus = true;
      signal.left = bus.left;
      signal.right = bus.right;
    }
    skip_parameters();
    return signal;
  }

  const Signal& declare(std::string_view name, const Signal& wanted) {
    Signal& signal = in_.declare(module_, name, wanted);
    const bool repeats_port = signal.direction && !wanted.direction && !wanted.bus;
    if (signal.width() != wanted.width() && !repeats_port) {
      in_.fail(
          fmt::format("{} was declared or used before with another width", quote_excerpt(name)));
    }
    if (wanted.direction) signal.direction = wanted.direction;
    if (wanted.supply) signal.supply = wanted.supply;
    return signal;
  }

  void declared_ports() {
    Signal wanted;
    do {
      if (at_direction()) wanted = shape();
      const std::string_view name = in_.name("a port");
      module_.ports.push_back(
          {modules_.port_names.intern(name), in_.whole(module_, declare(name, wanted))});
    } while (in_.accept(','));
    in_.expect(')');
  }

  // ".name(expression)", "expression" or nothing.
  Binding binding(bool in_header) {
    Binding result{Binding::kByPosition, {}};
    if (in_.accept('.')) {
      result.port = modules_.port_names.intern(in_.name("a port"));
      in_.expect('(');
      if (!in_.at(')')) result.value = in_.expression(module_);
      in_.expect(')');
    } else if (!in_.at(',') && !in_.at(')')) {
      if (in_header && in_.at_name()) result.port = modules_.port_names.intern(in_.current().text);
      result.value = in_.expression(module_);
    }
    return result;
  }

  void declaration() {
    const Signal wanted = shape();
    do {
      const Signal signal = declare(in_.name("a wire"), wanted);
      if (in_.at('[')) in_.fail_behavioural();
      if (!in_.accept('=')) continue;
      const Expression target = in_.whole(module_, signal);
      module_.assigns.emplace_back(target, in_.expression(module_));
    } while (in_.accept(','));
    in_.expect(';');
  }

  void assignment() {
    skip_parameters();
    do {
      const Expression target = in_.expression(module_);
      in_.expect('=');
      module_.assigns.emplace_back(target, in_.expression(module_));
    } while (in_.accept(','));
    in_.expect(';');
  }

  // A switch that is always closed, with which Design Compiler joins two inout nets.
  void switches() {
    do {
      if (in_.at_name()) in_.take();
      in_.expect('(');
      const Expression first = in_.expression(module_);
      in_.expect(',');
      module_.assigns.emplace_back(first, in_.expression(module_));
      in_.expect(')');
    } while (in_.accept(','));
    in_.expect(';');
  }

  void name_instance(std::string_view name) {
    const std::size_t fresh = module_.instance_names.size();
    if (module_.instance_names.intern(name) != fresh)
      in_.fail(fmt::format("a second instance {}", quote_excerpt(name)));
  }

  // Reads the range of an array if one follows, and returns the number of instances.
  std::uint32_t name_instances(std::string_view name) {
    if (!in_.at('[')) {
      name_instance(name);
      return 1;
    }
    const Signal array = range();
    modules_.array_members += array.width();
    if (modules_.array_members > kMaxArrayMembers)
      in_.fail(fmt::format("the arrays hold more than {} instances", kMaxArrayMembers));
    for (Bit i = 0; i < array.width(); ++i)
      name_instance(fmt::format("{}[{}]", name, array.index_of(i)));
    return array.width();
  }

  void instances() {
    const std::uint32_t type = modules_.named(in_.name("a declaration, an instance or endmodule"));
    const bool sets_parameters = in_.at('#');
    skip_parameters();
    do {
      const std::int64_t line = in_.lexer().line();
      const std::string_view name = in_.name("an instance's name");
      const std::uint32_t count = name_instances(name);
      const auto first = static_cast<std::uint32_t>(module_.bindings.size());
      in_.expect('(');
      while (!in_.accept(')')) {
        module_.bindings.push_back(binding(false));
        if (!in_.accept(',') && !in_.at(')')) in_.fail_expected("',' or ')'");
      }
      const auto end = static_cast<std::uint32_t>(module_.bindings.size());
      for (std::uint32_t i = 0; i < count; ++i)
        module_.instances.push_back({type, first, end, line, count, i, sets_parameters});
    } while (in_.accept(','));
    in_.expect(';');
  }

  void item() {
    // Keywords are lower case, and most lines of a netlist begin with a cell in capitals.
    const Token token = in_.current();
    if (token.kind == TokenKind::kName && token.text[0] < 'a') return instances();
    if (in_.accept(';')) return;
    if (at_net_type() || at_direction()) return declaration();
    if (in_.accept("assign")) return assignment();
    if (in_.at("specify")) return in_.skip_past("endspecify");
    if (in_.accept("tran")) return switches();
    if (in_.at_any({"parameter", "localparam"})) {
      in_.read_parameters();
      return in_.expect(';');
    }
    module_.has_defparam |= in_.at("defparam");
    if (in_.at_any({"defparam", "specparam", "timeunit", "timeprecision"}))
      return in_.skip_past(";");
    if (in_.at("module")) in_.fail_expected("endmodule");
    if (in_.at_any({"always", "always_ff", "always_comb", "always_latch", "initial", "function",
                    "task",   "generate",  "genvar",      "integer",      "real",    "for",
                    "if",     "and",       "or",          "nand",         "nor",     "xor",
                    "xnor",   "not",       "buf",         "bufif0",       "bufif1",  "notif0",
                    "notif1", "nmos",      "pmos",        "pullup",       "pulldown"})) {
      in_.fail_behavioural();
    }
    instances();
  }

  Tokens& in_;
  Modules& modules_;
  Module& module_;
  std::vector<Token> listed_ports_;
};

void parse_module(Tokens& in, Modules& modules, bool is_black_box) {
  const Location where = in.lexer().location();
  const std::string_view name = in.name("a module's name");
  Module& module = modules.all[modules.named(name)];
  // An empty module is a stub, which the real one replaces or comes before.
  const auto is_stub = [](const Module& m) { return m.instances.empty() && m.assigns.empty(); };
  Module parsed;
  parsed.defined = true;
  parsed.is_black_box = is_black_box;
  parsed.where = where;
  ModuleParser parser(in, modules, parsed);
  for (const auto step : {&ModuleParser::parse, &ModuleParser::read_listed_ports}) {
    try {
      (parser.*step)();
    } catch (const InputError& fault) {
      while (!in.at("endmodule") && !in.at("module") && !in.at_end()) in.take();
      if (!in.at("endmodule")) throw;
      if (!parsed.fault) parsed.fault = fault;
    }
  }
  in.take();
  if (in.accept(':')) in.name("the module's name");
  if (module.defined && !is_stub(module) && !is_stub(parsed)) {
    throw InputError(where,
                     fmt::format("module {} was defined before, at {}:{}", quote_excerpt(name),
                                 printable(module.where.file), module.where.line));
  }
  if (!module.defined || (is_stub(module) && (!is_stub(parsed) || parsed.fault)))
    module = std::move(parsed);
}

}  // namespace

void parse_modules(Lexer& lexer, Modules& modules) {
  Tokens in(lexer);
  while (!in.at_end()) {
    const bool is_black_box = lexer.follows_black_box_mark();
    if (in.accept("module") || in.accept("macromodule")) {
      parse_module(in, modules, is_black_box);
    } else if (in.at("primitive")) {
      in.skip_past("endprimitive");
    } else if (!in.accept(';')) {
      in.fail_expected("module");
    }
  }
}

}  // namespace wireloom::formats::verilog
