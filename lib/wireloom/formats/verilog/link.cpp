#include "wireloom/formats/verilog/link.h"

#include <unordered_map>

#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/tally.h"
#include "wireloom/formats/missing_masters.h"

namespace wireloom::formats::verilog {
namespace {

constexpr std::uint32_t kNoPin = UINT32_MAX;

class Linker {
 public:
  Linker(const Modules& modules, const Library& library)
      : modules_(modules),
        library_(library),
        linked_(modules.all.size()),
        open_(modules.all.size(), false),
        port_index_(modules.all.size()) {
    for (std::uint32_t type = 0; type < modules.all.size(); ++type) {
      master_of_.push_back(library.master_names.find(modules.names[type]));
    }
  }

  std::vector<LinkedModule> run(std::uint32_t top, Monitor& monitor) {
    link_module(top, 1);
    const Location& where = modules_.all[top].where;
    const LinkedModule& all = linked_[top];
    if (all.total_instances > kMaxNodes || std::max(all.total_bits, all.total_pins) > kMaxNetPins) {
      throw InputError(
          where,
          fmt::format(
              "flattened, the design has {:.3g} instances and {:.3g} wires, which is too many",
              all.total_instances, all.total_bits));
    }
    report_missing(top);
    require_memory(100 * all.total_instances + 12 * all.total_bits + 24 * all.total_pins +
                       2 * all.total_name_bytes,
                   "the flattened design");
    warn_of_black_boxes(top, monitor);
    uneven_.warn(monitor, where.file, "connection", "of unequal widths, lined up on the right");
    return std::move(linked_);
  }

 private:
  [[noreturn]] static void fail(const Module& module, const ModuleInstance& instance,
                                std::string_view message) {
    throw InputError({module.where.file, instance.line}, message);
  }

  // Calls `visit(bit, end)` for a value's bits and the ends that they meet, from the right. A
  // constant that is too short is filled with zeros.
  template <typename Visit>
  static void line_up(std::span<const Bit> value, std::span<const Bit> ends, Visit visit) {
    const bool fills =
        !value.empty() && is_constant(value[0]) && value[0] != constant_bit(Level::kUnknown);
    for (std::size_t i = 1; i <= ends.size() && (fills || i <= value.size()); ++i) {
      const Bit bit = i <= value.size() ? value[value.size() - i] : constant_bit(Level::kZero);
      if (!is_constant(ends[ends.size() - i]) && bit != constant_bit(Level::kUnknown))
        visit(bit, ends[ends.size() - i]);
    }
  }

  // The members of an array each get a slice of a connection, or all of one as wide as the port.
  static Expression share_of(const Module& module, std::uint32_t id, Expression value,
                             std::size_t port_width) {
    const ModuleInstance& instance = module.instances[id];
    const std::size_t width = value.end - value.begin;
    if (instance.array_size == 1 || !value.sized || width == 0 || width == port_width) return value;
    if (width != port_width * instance.array_size) {
      fail(module, instance,
           fmt::format("a connection of {} has {}, but the array needs {} or {}",
                       quote_excerpt(module.instance_names[id]), counted(width, "bit"), port_width,
                       port_width * instance.array_size));
    }
    const auto begin =
        static_cast<std::uint32_t>(value.begin + instance.array_position * port_width);
    return {begin, static_cast<std::uint32_t>(begin + port_width)};
  }

  void check_widths(Expression value, std::size_t wanted, std::string_view owner,
                    std::string_view port) {
    const std::size_t width = value.end - value.begin;
    if (value.sized && width != 0 && width != wanted)
      uneven_.add(fmt::format("{}.{}", owner, port));
  }

  // The pins NAME[i] of a master from the highest index down, unless a stub declares them rising.
  std::vector<std::uint32_t> bus_pins(std::uint32_t type, std::string_view name) {
    const auto [entry, fresh] = buses_.try_emplace(type);
    const chip::Master& master = library_.masters[*master_of_[type]];
    for (std::uint32_t pin = master.first_pin; fresh && pin < master.end_pin; ++pin) {
      const std::string_view text = library_.pin_names[pin];
      const std::size_t open = text.rfind('[');
      if (open == std::string_view::npos || !text.ends_with(']')) continue;
      const auto index = parse_number<std::int32_t>(text.substr(open + 1, text.size() - open - 2));
      if (index) entry->second[text.substr(0, open)][*index] = pin;
    }
    const auto bus = entry->second.find(name);
    if (bus == entry->second.end()) return {};
    std::int64_t left = bus->second.rbegin()->first;
    std::int64_t right = bus->second.begin()->first;
    const Module& stub = modules_.all[type];
    if (const auto id = stub.signal_names.find(name); id && stub.signals[*id].bus) {
      const Signal& signal = stub.signals[*id];
      // An instance may give other parameters than the defaults, but the LEF has one width.
      if (!stub.depends_on_parameters) std::tie(left, right) = std::pair(signal.left, signal.right);
      if (stub.depends_on_parameters && signal.left < signal.right) std::swap(left, right);
    } else if (stub.fault && !id) {
      throw InputError(*stub.fault);  // The bus may be declared beyond it, and rise.
    }
    if (std::abs(left - right) >= kMaxWidth) return {};
    std::vector<std::uint32_t> pins(std::abs(left - right) + 1, kNoPin);
    for (const auto& [index, pin] : bus->second) {
      if (index >= std::min(left, right) && index <= std::max(left, right))
        pins[std::abs(index - left)] = pin;
    }
    return pins;
  }

  const std::vector<std::uint32_t>& leaf_pins(std::uint32_t type, std::uint32_t port) {
    const auto [entry, fresh] = leaf_pins_.try_emplace(std::uint64_t{type} << 32U | port);
    if (fresh) {
      const std::string_view name = modules_.port_names[port];
      const std::optional<std::uint32_t> pin = library_.find_pin(*master_of_[type], name);
      entry->second = pin ? std::vector{*pin} : bus_pins(type, name);
    }
    return entry->second;
  }

  void link_leaf(const Module& module, std::uint32_t id, LinkedModule& linked) {
    const ModuleInstance& instance = module.instances[id];
    const std::string_view type = modules_.names[instance.type];
    if (!library_.details[*master_of_[instance.type]].has_size)
      fail(module, instance, fmt::format("the LEF gives {} no SIZE", quote_excerpt(type)));
    const std::vector<Binding>& stub_ports = modules_.all[instance.type].ports;
    for (std::uint32_t i = 0; i < instance.end_binding - instance.first_binding; ++i) {
      auto [port, value] = module.bindings[instance.first_binding + i];
      if (value.begin == value.end) continue;
      if (port == Binding::kByPosition && i < stub_ports.size()) port = stub_ports[i].port;
      if (port == Binding::kByPosition) {
        fail(
            module, instance,
            fmt::format(
                "the order of a LEF's pins means nothing: connect {} by name, or add a stub module",
                quote_excerpt(type)));
      }
      const std::vector<std::uint32_t>& pins = leaf_pins(instance.type, port);
      if (pins.empty()) {
        fail(module, instance,
             fmt::format("master {} of {} has no pin {}", quote_excerpt(type),
                         quote_excerpt(module.instance_names[id]),
                         quote_excerpt(modules_.port_names[port])));
      }
      value = share_of(module, id, value, pins.size());
      check_widths(value, pins.size(), module.instance_names[id], modules_.port_names[port]);
      line_up(module[value], pins,
              [&](Bit bit, std::uint32_t pin) { linked.leaf_pins.emplace_back(bit, pin); });
    }
    linked.leaves.push_back(
        {id, *master_of_[instance.type], static_cast<std::uint32_t>(linked.leaf_pins.size())});
  }

  void link_child(const Module& module, std::uint32_t id, LinkedModule& linked, int level) {
    const ModuleInstance& instance = module.instances[id];
    const std::string_view type = modules_.names[instance.type];
    if (open_[instance.type])
      fail(module, instance, fmt::format("module {} contains itself", quote_excerpt(type)));
    const LinkedModule& below = linked_[instance.type];
    if (level + std::max(below.depth, 1) > kMaxHierarchyDepth) {
      fail(module, instance, fmt::format("the hierarchy is deeper than {}", kMaxHierarchyDepth));
    }
    if (below.depth == 0) link_module(instance.type, level + 1);
    const Module& child = modules_.all[instance.type];
    const auto& index = port_index_[instance.type];
    if (child.is_black_box && child.instances.empty() && child.assigns.empty()) {
      fail(module, instance,
           fmt::format("no LEF defines the black box {}; add its file", quote_excerpt(type)));
    }
    if (child.depends_on_parameters && (instance.sets_parameters || module.has_defparam)) {
      fail(module, instance,
           fmt::format(
               "the ranges of {} depend on parameters that are set here; synthesize it first",
               quote_excerpt(type)));
    }
    for (std::uint32_t i = 0; i < instance.end_binding - instance.first_binding; ++i) {
      auto [port, value] = module.bindings[instance.first_binding + i];
      const bool named = port != Binding::kByPosition;
      if (named ? !index.contains(port) : i >= child.ports.size()) {
        fail(module, instance,
             fmt::format("module {} has no port {}", quote_excerpt(type),
                         named ? quote_excerpt(modules_.port_names[port]) : std::to_string(i + 1)));
      }
      const std::span<const Bit> inner = child[child.ports[named ? index.at(port) : i].value];
      value = share_of(module, id, value, inner.size());
      check_widths(value, inner.size(), module.instance_names[id],
                   named ? modules_.port_names[port] : "(by position)");
      line_up(module[value], inner,
              [&](Bit ours, Bit theirs) { linked.child_joins.emplace_back(ours, theirs); });
    }
    linked.children.push_back(
        {id, instance.type, static_cast<std::uint32_t>(linked.child_joins.size())});
    linked.total_instances += below.total_instances;
    linked.total_bits += below.total_bits;
    linked.total_pins += below.total_pins;
    linked.total_name_bytes +=
        below.total_name_bytes + below.total_instances * (module.instance_names[id].size() + 1);
    linked.depth = std::max(linked.depth, below.depth);
  }

  void link_module(std::uint32_t type, int level) {
    const Module& module = modules_.all[type];
    if (module.fault) throw InputError(*module.fault);
    LinkedModule& linked = linked_[type];
    open_[type] = true;
    for (std::uint32_t i = 0; i < module.ports.size(); ++i)
      port_index_[type].emplace(module.ports[i].port, i);
    for (const auto& [target, value] : module.assigns) {
      check_widths(value, module[target].size(), modules_.names[type], "assign");
      line_up(module[value], module[target],
              [&](Bit a, Bit b) { linked.joins.emplace_back(a, b); });
    }
    for (std::uint32_t id = 0; id < module.instances.size(); ++id) {
      const std::uint32_t inner = module.instances[id].type;
      linked.total_name_bytes += module.instance_names[id].size();
      if (master_of_[inner]) {
        link_leaf(module, id, linked);
      } else if (modules_.all[inner].defined) {
        link_child(module, id, linked, level);
      }
    }
    linked.total_instances += module.instances.size();
    linked.total_bits += module.bit_count;
    linked.total_pins += linked.leaf_pins.size() + linked.child_joins.size() + linked.joins.size();
    ++linked.depth;
    open_[type] = false;
    finished_.push_back(type);
  }

  // Synthesis leaves empty modules behind too, so one may or may not be a macro without its LEF.
  void warn_of_black_boxes(std::uint32_t top, Monitor& monitor) const {
    Tally empty;
    for (const std::uint32_t type : finished_) {
      const Module& module = modules_.all[type];
      if (type != top && module.instances.empty() && module.assigns.empty())
        empty.add(modules_.names[type]);
    }
    empty.warn(monitor, modules_.all[top].where.file, "empty module",
               "left out; a macro needs its LEF");
  }

  void report_missing(std::uint32_t top) const {
    std::vector<std::size_t> uses(modules_.all.size(), 0);
    uses[top] = 1;
    MissingMasters missing;
    for (auto type = finished_.rbegin(); type != finished_.rend(); ++type) {
      const Module& module = modules_.all[*type];
      for (const ModuleInstance& instance : module.instances) {
        uses[instance.type] += uses[*type];
        if (!master_of_[instance.type] && !modules_.all[instance.type].defined) {
          missing.add(modules_.names[instance.type], {module.where.file, instance.line},
                      uses[*type]);
        }
      }
    }
    missing.throw_if_any();
  }

  const Modules& modules_;
  const Library& library_;
  std::vector<LinkedModule> linked_;
  std::vector<bool> open_;
  std::vector<std::uint32_t> finished_;  // Children before parents.
  std::vector<std::optional<std::uint32_t>> master_of_;
  std::vector<std::unordered_map<std::uint32_t, std::uint32_t>> port_index_;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> leaf_pins_;
  std::map<std::uint32_t, std::map<std::string_view, std::map<std::int32_t, std::uint32_t>>> buses_;
  Tally uneven_;
};

}  // namespace

std::vector<LinkedModule> link(const Modules& modules, std::uint32_t top, const Library& library,
                               Monitor& monitor) {
  return Linker(modules, library).run(top, monitor);
}

}  // namespace wireloom::formats::verilog
