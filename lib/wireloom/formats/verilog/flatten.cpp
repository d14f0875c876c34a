#include <map>
#include <numeric>
#include <utility>

#include "wireloom/base/tally.h"
#include "wireloom/formats/lefdef/def.h"
#include "wireloom/formats/verilog/link.h"
#include "wireloom/formats/verilog/verilog.h"

namespace wireloom::formats {
namespace {

using namespace verilog;

std::uint32_t choose_top(const Modules& modules, const VerilogOptions& options,
                         const Library& library, const std::string& file) {
  const auto named = modules.names.find(options.top.empty() ? options.design : options.top);
  if (named && modules.all[*named].defined) return *named;
  if (!options.top.empty())
    throw InputError({file}, fmt::format("there is no module {}", quote_excerpt(options.top)));
  std::vector<bool> used(modules.all.size(), false);
  for (const Module& module : modules.all) {
    for (const ModuleInstance& instance : module.instances) used[instance.type] = true;
  }
  std::vector<std::uint32_t> roots;
  std::vector<std::string> names;
  for (std::uint32_t id = 0; id < used.size(); ++id) {
    const Module& module = modules.all[id];
    if (library.master_names.find(modules.names[id])) continue;
    if (module.fault) throw InputError(*module.fault);  // What it instantiates is unknown.
    if (used[id] || module.instances.empty()) continue;
    roots.push_back(id);
    if (names.size() < 5) names.push_back(quote_excerpt(modules.names[id]));
  }
  if (roots.size() == 1) return roots[0];
  throw InputError({file}, roots.empty() ? "no module with instances can be the top; see --top"
                                         : fmt::format("the top could be {}; choose with --top",
                                                       list_some(names, roots.size())));
}

// Gives every bit of every instance of a module a number, and joins those that are one net.
class Flattener {
 public:
  Flattener(const Modules& modules, const std::vector<LinkedModule>& linked, Chip& chip)
      : modules_(modules), linked_(linked), chip_(chip) {}

  void run(std::uint32_t top) {
    parent_.resize(static_cast<std::size_t>(linked_[top].total_bits));
    std::iota(parent_.begin(), parent_.end(), 0);
    port_ends(modules_.all[top]);
    expand(top);
    for (End& end : ends_) end.bit = root(end.bit);
    refuse_missing_drivers();
    make_nets();
  }

 private:
  struct Scope {
    Bit base;
    std::uint32_t module;
  };
  struct End {
    Bit bit;
    Connection connection;
  };
  struct OpenPort {
    std::string name;
    Bit bit;
    Direction direction;
  };

  Bit root(Bit bit) {
    while (parent_[bit] != bit) bit = parent_[bit] = parent_[parent_[bit]];
    return bit;
  }

  // The lowest bit, which is the highest in the hierarchy, names the net.
  void join(Bit a, Bit b) {
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

  void port_ends(const Module& top) {
    for (const auto& [port, value] : top.ports) {
      const std::span<const Bit> bits = top[value];
      for (std::size_t i = 0; i < bits.size(); ++i) {
        if (is_constant(bits[i])) continue;
        const std::uint32_t signal = top.signal_of(bits[i]);
        std::string name;
        if (port == Binding::kByPosition || modules_.port_names[port] == top.signal_names[signal]) {
          append_bit_name(name, top, bits[i]);
        } else {
          append_def_spelling(name, modules_.port_names[port]);
          if (bits.size() > 1) name += fmt::format("[{}]", bits.size() - 1 - i);
        }
        ports_.push_back(
            {name, bits[i], top.signals[signal].direction.value_or(Direction::kInout)});
      }
    }
  }

  static void append_bit_name(std::string& name, const Module& module, Bit bit) {
    const std::uint32_t id = module.signal_of(bit);
    append_def_spelling(name, module.signal_names[id]);
    if (module.signals[id].bus)
      fmt::format_to(std::back_inserter(name), "[{}]", module.signals[id].index_of(bit));
  }

  void expand(std::uint32_t type) {
    const Module& module = modules_.all[type];
    const LinkedModule& linked = linked_[type];
    const Bit base = std::exchange(next_bit_, next_bit_ + module.bit_count);
    const std::size_t prefix = path_.size();
    scopes_.push_back({base, type});
    scope_paths_.push_back(path_);
    const auto link = [&](Bit ours, Bit other) {
      is_constant(ours) ? ties_.push_back({other, supply_of(ours)}) : join(base + ours, other);
    };
    for (const auto& [value, target] : linked.joins) link(value, base + target);
    const bool is_empty = scopes_.size() > 1 && module.instances.empty() && module.assigns.empty();
    for (const Signal& signal : module.signals) {
      for (Bit i = 0; signal.supply && i < signal.width(); ++i)
        supplies_.push_back({base + signal.first + i, *signal.supply});
      for (Bit i = 0; is_empty && signal.direction == Direction::kOutput && i < signal.width(); ++i)
        empty_outputs_.push_back({base + signal.first + i, type});
    }
    std::uint32_t pin = 0;
    for (const LinkedModule::Leaf& leaf : linked.leaves) {
      append_def_spelling(path_, module.instance_names[leaf.instance]);
      const std::uint32_t id = chip_.instance_names.intern(path_);
      path_.resize(prefix);
      chip_.add_instance(leaf.master);
      for (; pin < leaf.end_pin; ++pin) {
        const auto [bit, library_pin] = linked.leaf_pins[pin];
        if (is_constant(bit)) {
          constant_net(supply_of(bit)).connections.push_back({id, library_pin});
        } else {
          ends_.push_back({base + bit, {id, library_pin}});
        }
      }
    }
    std::uint32_t at = 0;
    for (const LinkedModule::Child& child : linked.children) {
      for (; at < child.end_join; ++at)
        link(linked.child_joins[at].first, next_bit_ + linked.child_joins[at].second);
      append_def_spelling(path_, module.instance_names[child.instance]);
      path_ += '/';
      expand(child.module);
      path_.resize(prefix);
    }
  }

  static Use supply_of(Bit constant) {
    return constant == constant_bit(Level::kOne) ? Use::kPower : Use::kGround;
  }

  // Named as OpenROAD names it.
  chip::SupplyNet& constant_net(Use use) {
    std::vector<chip::SupplyNet>& nets = chip_.supplies;
    const auto found =
        std::ranges::find_if(nets, [&](auto& net) { return net.is_constant && net.use == use; });
    if (found != nets.end()) return *found;
    return nets.emplace_back(chip::SupplyNet{use == Use::kPower ? "one_" : "zero_", use, true});
  }

  // By root: whether a pin or a port drives the net, or may do so.
  std::vector<bool> find_driven() {
    std::vector<bool> driven(parent_.size(), false);
    for (const End& end : ends_) {
      if (chip_.library.pins[end.connection.pin].direction != Direction::kInput)
        driven[end.bit] = true;
    }
    for (const OpenPort& port : ports_) {
      if (port.direction != Direction::kOutput) driven[root(port.bit)] = true;
    }
    return driven;
  }

  // Synthesis leaves empty modules behind, but none whose outputs are used.
  void refuse_missing_drivers() {
    if (empty_outputs_.empty()) return;
    const std::vector<bool> driven = find_driven();
    std::vector<bool> used(parent_.size(), false);
    for (const End& end : ends_) used[end.bit] = true;
    for (const auto& [bit, use] : ties_) used[root(bit)] = false;
    for (const auto& [bit, type] : empty_outputs_) {
      if (!used[root(bit)] || driven[root(bit)]) continue;
      throw InputError(modules_.all[type].where,
                       fmt::format("the empty module {} drives cells; add the LEF of this macro",
                                   quote_excerpt(modules_.names[type])));
    }
  }

  std::string name_of_net(Bit bit) {
    const auto scope =
        std::ranges::upper_bound(scopes_, bit, {}, &Scope::base) - scopes_.begin() - 1;
    std::string name(scope_paths_[scope]);
    append_bit_name(name, modules_.all[scopes_[scope].module], bit - scopes_[scope].base);
    return name;
  }

  // By root: the net that it belongs to if it is declared a supply, reaches a supply pin, or is
  // assigned a constant.
  std::map<Bit, std::size_t> find_supplies() {
    std::map<Bit, std::size_t> supply_at;
    const auto add = [&](Bit bit, Use use) {
      if (supply_at.emplace(root(bit), chip_.supplies.size()).second)
        chip_.supplies.push_back({name_of_net(root(bit)), use});
    };
    for (const auto& [bit, use] : supplies_) add(bit, use);
    for (const End& end : ends_) {
      const chip::MasterPin& pin = chip_.library.pins[end.connection.pin];
      if (pin.supply()) add(end.bit, pin.use);
    }
    if (!supply_at.empty()) chip_.ignored["supply net"] = supply_at.size();
    const std::vector<bool> driven = ties_.empty() ? std::vector<bool>() : find_driven();
    for (const auto& [bit, use] : ties_) {
      if (driven[root(bit)]) continue;
      const chip::SupplyNet& net = constant_net(use);
      supply_at.emplace(root(bit), &net - chip_.supplies.data());
    }
    return supply_at;
  }

  void make_nets() {
    const std::map<Bit, std::size_t> supply_at = find_supplies();
    const auto supply_net = [&](Bit bit) {
      const auto found = supply_at.find(bit);
      return found == supply_at.end() ? nullptr : &chip_.supplies[found->second];
    };
    for (const OpenPort& port : ports_) {
      if (chip::SupplyNet* net = supply_net(root(port.bit)); net != nullptr && !net->is_constant) {
        net->ports.push_back(port.name);
        ++chip_.ignored["supply port"];
      } else if (const auto id = chip_.port_names.intern(port.name); id == chip_.ports.size()) {
        chip_.add_port({port.direction});
        ends_.push_back({root(port.bit), {Connection::kPort, id}});
      }
    }
    std::erase_if(ends_, [&](const End& end) {
      chip::SupplyNet* net = supply_net(end.bit);
      if (net != nullptr) net->connections.push_back(end.connection);
      return net != nullptr;
    });
    std::vector<std::uint32_t> cursor(parent_.size(), 0);
    for (const End& end : ends_) ++cursor[end.bit];
    chip::Nets& nets = chip_.nets;
    for (Bit bit = 0; bit < cursor.size(); ++bit) {
      if (cursor[bit] == 0) continue;
      nets.connections.resize(nets.connections.size() +
                              std::exchange(cursor[bit], nets.start.back()));
      const std::string name = name_of_net(bit);
      for (chip::SupplyNet& supply : chip_.supplies) {
        if (supply.is_constant && supply.name == name) supply.name += "tie_";
      }
      nets.end_net(name);
    }
    for (const End& end : ends_) nets.connections[cursor[end.bit]++] = end.connection;
  }

  const Modules& modules_;
  const std::vector<LinkedModule>& linked_;
  Chip& chip_;
  std::vector<Bit> parent_;
  Bit next_bit_ = 0;
  std::vector<Scope> scopes_;
  StringList scope_paths_;
  std::string path_;
  std::vector<End> ends_;
  std::vector<OpenPort> ports_;
  std::vector<std::pair<Bit, Use>> supplies_;
  std::vector<std::pair<Bit, Use>> ties_;
  std::vector<std::pair<Bit, std::uint32_t>> empty_outputs_;  // With the module.
};

}  // namespace

void read_verilog(std::vector<InputFile> files, const FileOpener& open,
                  const VerilogOptions& options, Chip& chip, Monitor& monitor) {
  Defines defines;
  for (const std::string& define : options.defines) {
    const std::size_t equals = define.find('=');
    defines[define.substr(0, equals)] =
        equals == std::string::npos ? "1" : define.substr(equals + 1);
  }
  const std::string first_file = files.at(0).name();
  Modules modules;
  for (InputFile& file : files) {
    Lexer lexer(std::move(file), defines, open);
    parse_modules(lexer, modules);
  }
  if (modules.all.empty()) throw InputError({first_file}, "the Verilog has no module");
  const std::uint32_t top = choose_top(modules, options, chip.library, first_file);
  chip.name = def_spelling(modules.names[top], false);
  chip.file = modules.all[top].where.file;
  const std::vector<LinkedModule> linked = link(modules, top, chip.library, monitor);
  Flattener(modules, linked, chip).run(top);
}

}  // namespace wireloom::formats
