#include "wireloom/convert/convert.h"

#include <filesystem>

#include "wireloom/base/table_cell.h"
#include "wireloom/convert/classify.h"
#include "wireloom/convert/figures.h"
#include "wireloom/convert/hypergraph.h"
#include "wireloom/convert/made_up.h"
#include "wireloom/formats/floorplan_file.h"
#include "wireloom/formats/lefdef/lef.h"
#include "wireloom/formats/macro_script.h"
#include "wireloom/partition/files/hmetis.h"

namespace wireloom::convert {
namespace {

namespace fs = std::filesystem;
using formats::Chip;

constexpr std::string_view kMadeUpMark = "# A library made up by netlist-convert.\n";

void check(const Options& options, OutputFormat format) {
  const auto refuse = [](bool wrong, const char* message) {
    if (wrong) throw UsageError(message);
  };
  const bool bookshelf = format == OutputFormat::kBookshelf || format == OutputFormat::kPl;
  refuse(options.way_back.cells && options.way_back.unplace_cells,
         "--with-cells and --unplace-cells contradict each other");
  refuse(options.way_back.unplace_cells && bookshelf,
         "Bookshelf has no way to say that a cell is unplaced");
  refuse(options.lef_output && format != OutputFormat::kDef,
         "--lef-out goes with a DEF as the output");
  refuse((options.names_output || options.area_weights) && format != OutputFormat::kHmetis,
         "--names-out and --area-weights go with an .hgr as the output");
  refuse(options.exact && format != OutputFormat::kOpenRoad,
         "--exact goes with OpenROAD's Tcl as the output");
  refuse(format == OutputFormat::kBookshelf && !sibling(options.output, ".pl"),
         "Bookshelf is several files: give -o NAME.aux");
  refuse(format == OutputFormat::kNone && options.output != "-", "--to none writes nothing to -o");
  refuse(options.read.settings.canvas_um && options.read.core.size_um,
         "give --canvas or --core-size, not both");
}

// Whether `names` has a line for each vertex of `hypergraph`, as an earlier run leaves the two.
bool lists_vertices_of(const std::string& names, const std::string& hypergraph) {
  std::error_code ignored;
  if (!fs::exists(hypergraph, ignored)) return false;
  const std::string start = InputFile::start_of(hypergraph, 64);
  const std::vector<std::string_view> counts = split(split(start, '\n')[0], ' ');
  const std::string text = InputFile::start_of(names, fs::file_size(names, ignored));
  return counts.size() > 1 && counts[1] == std::to_string(std::ranges::count(text, '\n'));
}

// One run. Whichever of the two models an output needs and the input is not gets made on demand.
class Conversion {
 public:
  Conversion(const Options& options, OutputFormat format, Json& figures, Monitor& monitor)
      : options_(options), format_(format), figures_(figures), monitor_(monitor) {}

  void run() {
    OutputFile* out = format_ == OutputFormat::kNone
                          ? nullptr
                          : &outputs_.open(options_.output, kind_of(format_));
    OutputFile* plc = outputs_.open(options_.plc_output, FileKind::kPlacement);
    OutputFile* floorplan = outputs_.open(options_.floorplan_output);
    inputs_ = read_inputs(options_.read, monitor_);
    if (inputs_.chip && !options_.read.freed.empty()) {
      free_macros(*inputs_.chip, options_.read.freed,
                  canvas_of(*inputs_.chip, options_.import.canvas_from), monitor_);
    }
    const Figures read = measure_input();
    add_to_json(read, figures_);
    take_placement();
    if (out != nullptr) write(*out);
    if (plc != nullptr) formats::write_plc(*plc, design(), notes());
    if (floorplan != nullptr) formats::write_floorplan(*floorplan, make_plan());
    outputs_.commit(monitor_);
    monitor_.note(describe(read));
    summarise_changes();
    summarise_losses();
  }

 private:
  [[nodiscard]] Figures measure_input() const {
    if (inputs_.chip)
      return measure(*inputs_.chip, canvas_of(*inputs_.chip, options_.import.canvas_from));
    Figures figures = measure(*inputs_.design);
    figures.net_pins = inputs_.listed_pins;
    figures.largest_net = inputs_.largest_listed_net;
    return figures;
  }

  void take_placement() {
    const WayBackOptions& back = options_.way_back;
    if (inputs_.chip && inputs_.design) {
      changes_ = apply_placement(inputs_, options_.import.canvas_from, back, monitor_);
    } else if (back.cells || back.unplace_cells || back.snap || back.keep_movable) {
      throw UsageError(
          "--with-cells, --unplace-cells, --snap and --keep-movable need a design and its "
          "--netlist");
    }
  }

  const Import& import() {
    if (!import_) import_ = import_chip(*inputs_.chip, options_.import, monitor_);
    return *import_;
  }

  const Design& design() { return inputs_.chip ? import().nodes.design : *inputs_.design; }

  Chip& chip() {
    if (inputs_.chip) return *inputs_.chip;
    if (!made_up_) made_up_ = chip_from_design(*inputs_.design, inputs_.design_file);
    return *made_up_;
  }

  formats::PlcNotes notes() {
    if (inputs_.chip)
      return {.comments = {origin_comment(import().nodes.origin_um, inputs_.chip->units_per_um)}};
    if (inputs_.origin_um) return {.comments = {origin_comment(*inputs_.origin_um, 0)}};
    return {};
  }

  Floorplan make_plan() {
    if (inputs_.chip) return make_floorplan(*inputs_.chip, import());
    Floorplan plan;
    plan.canvas_um = design().settings.canvas_um;
    plan.rows = chip_from_design(design(), inputs_.design_file).rows;
    return plan;
  }

  [[nodiscard]] std::vector<std::uint32_t> changed() const {
    if (!changes_) return {};
    std::vector<std::uint32_t> all = changes_->moved_macros;
    all.insert(all.end(), changes_->cells.begin(), changes_->cells.end());
    return all;
  }

  void write(OutputFile& out) {
    switch (format_) {
      case OutputFormat::kNetlist:
        formats::write_netlist(out, design(), notes().comments);
        if (!options_.plc_output) formats::write_plc(out, design(), notes());
        return;
      case OutputFormat::kBinary: {
        const formats::PlcNotes attached = notes();
        return formats::write_binary_netlist(out, design(),
                                             options_.plc_output ? nullptr : &attached);
      }
      case OutputFormat::kPlc: return formats::write_plc(out, design(), notes());
      case OutputFormat::kDef: return write_def(out);
      case OutputFormat::kBookshelf: return write_bookshelf(out);
      case OutputFormat::kPl: return write_pl(out);
      case OutputFormat::kHmetis: return write_hypergraph(out);
      default: return write_script(out);
    }
  }

  // Beside the DEF, but never over a real library.
  OutputFile& open_lef() {
    if (options_.lef_output) return outputs_.open(*options_.lef_output);
    const std::optional<std::string> path = sibling(options_.output, ".lef");
    if (!path || !is_free_or_starts_with(*path, kMadeUpMark)) {
      throw UsageError(
          "the design has no library, so one is made up; name its file with --lef-out");
    }
    return outputs_.open(*path);
  }

  void write_def(OutputFile& out) {
    if (chip().library.details.empty() && !inputs_.def) {
      OutputFile& lef = open_lef();
      const Chip made = with_made_up_library(chip(), monitor_);
      lef.write(kMadeUpMark);
      formats::write_lef(lef, made.library);
      return formats::write_def(out, made);
    }
    if (options_.lef_output)
      throw UsageError("--lef-out is for a design that has no LEF of its own");
    if (!inputs_.def) {
      place_invented_ports(chip(), inputs_.design ? &*inputs_.design : nullptr);
      return formats::write_def(out, chip());
    }
    std::vector<std::uint32_t> ids = changed();
    for (std::uint32_t id = 0; id < chip().instances.size(); ++id) {
      const bool unplaced = chip().instances[id].pose.status == formats::Status::kUnplaced;
      if (!inputs_.def->poses[id] && unplaced && is_block(chip().master_of(id).kind))
        ids.push_back(id);
    }
    formats::rewrite_def(out, inputs_.original->open(), *inputs_.def, chip(), ids);
  }

  void write_pl(OutputFile& out) {
    const double scale = options_.read.bookshelf.scale;
    if (!inputs_.bookshelf) return formats::BookshelfWriter(chip(), scale).write(out, ".pl");
    formats::rewrite_pl(out, inputs_.original->open(), inputs_.pl, chip(), changed(), scale);
  }

  void write_bookshelf(OutputFile& aux) {
    // Its parts may replace only those of the design that the .aux held, or the .pl that was read.
    std::vector<std::string> replaceable;
    std::error_code ignored;
    if (fs::exists(options_.output, ignored)) {
      replaceable =
          formats::read_aux(
              InputFile::from_text(options_.output, InputFile::start_of(options_.output, 1 << 16)))
              .paths;
    }
    if (inputs_.original) replaceable.push_back(inputs_.original->path());
    const auto open_part = [&](std::string_view extension) -> OutputFile& {
      const std::string path = *sibling(options_.output, extension);
      const std::string name = fs::path(path).filename();
      if (std::any_of(name.begin(), name.end(), is_blank))
        throw UsageError("an .aux cannot list a name with a blank in it");
      const auto is_it = [&](const std::string& other) {
        return fs::equivalent(path, other, ignored);
      };
      if (fs::exists(path, ignored) && std::ranges::none_of(replaceable, is_it))
        refuse_side_file(path);
      aux.print(" {}", name);
      return outputs_.open(
          path, extension == ".pl" ? FileKind::kBookshelfPlacement : FileKind::kBookshelf);
    };
    aux.write("RowBasedPlacement :");
    if (inputs_.bookshelf) {
      for (const std::string_view extension :
           {".nodes", ".nets", ".wts", ".pl", ".scl", ".shapes", ".route"}) {
        const std::string* path = inputs_.bookshelf->find(extension);
        if (path == nullptr) continue;
        OutputFile& part = open_part(extension);
        extension == ".pl" ? write_pl(part) : part.write(open_bookshelf_part(*path).read_all());
      }
    } else {
      if (chip().rows.empty()) add_nominal_rows(chip());
      const formats::BookshelfWriter writer(chip(), options_.read.bookshelf.scale);
      for (const std::string_view extension : formats::BookshelfWriter::kExtensions)
        writer.write(open_part(extension), extension);
    }
    aux.write("\n");
  }

  void write_hypergraph(OutputFile& out) {
    const std::optional<Floorplan> plan = inputs_.chip ? std::optional(make_plan()) : std::nullopt;
    const NamedHypergraph named =
        make_hypergraph(design().netlist, plan ? &plan->nets : nullptr, options_.area_weights);
    partition::write_hmetis(out, named.hypergraph);
    std::string names;
    for (std::size_t i = 0; i < named.names.size(); ++i) {
      names.append(starts_formula(named.names[i]) ? "'" : "").append(printable(named.names[i])) +=
          '\n';
    }
    const std::optional<std::string> beside = sibling(options_.output, ".names");
    if (!options_.names_output && beside && !is_free_or_starts_with(*beside, names) &&
        !lists_vertices_of(*beside, options_.output)) {
      refuse_side_file(*beside);
    }
    OutputFile* file = outputs_.open(options_.names_output ? options_.names_output : beside);
    if (file != nullptr) file->write(names);
  }

  // A macro that was fixed and has not moved is left alone, or the script would snap it anew.
  std::vector<std::uint32_t> script_macros(const Chip& source) const {
    std::vector<std::uint32_t> macros;
    for (std::uint32_t id = 0; id < source.instances.size(); ++id) {
      const formats::Status status = source.instances[id].pose.status;
      const bool moved = changes_ && std::binary_search(changes_->moved_macros.begin(),
                                                        changes_->moved_macros.end(), id);
      const bool wanted = status == formats::Status::kPlaced ||
                          (status == formats::Status::kFixed && !changes_) ||
                          (status == formats::Status::kFixed && format_ == OutputFormat::kOpenLane);
      if (moved || (wanted && source.master_of(id).kind == formats::MasterClass::kMacro))
        macros.push_back(id);
    }
    if (macros.empty())
      monitor_.warn("the script is empty: the design has no placed macro to move");
    return macros;
  }

  void write_script(OutputFile& out) {
    std::optional<Chip> made;
    if (!chip().style.escapes) made = with_made_up_library(chip(), Monitor::silent());
    Chip& source = made ? *made : chip();
    if (made && changes_)
      throw UsageError("a script needs LEF and DEF; write the Bookshelf design as a DEF first");
    const std::vector<std::uint32_t> macros = script_macros(source);
    for (const std::uint32_t id : made ? macros : std::vector<std::uint32_t>()) {
      Point& corner = source.instances[id].pose.corner_um;
      corner = corner + inputs_.origin_um.value_or(Point{});
    }
    if (format_ == OutputFormat::kOpenRoad)
      formats::write_openroad_tcl(out, source, macros, options_.exact);
    if (format_ == OutputFormat::kInnovus) formats::write_innovus_tcl(out, source, macros);
    if (format_ == OutputFormat::kOpenLane) formats::write_openlane_placement(out, source, macros);
  }

  void summarise_changes() {
    if (!changes_) return;
    const std::optional<double> wirelength = measure_input().wirelength_um;
    figures_.set("written", Json::object({{"moved_macros", changes_->moved_macros.size()},
                                          {"changed_cells", changes_->cells.size()},
                                          {"hpwl", wirelength ? Json(*wirelength) : Json()}}));
    // While the cells lie where the old macros wanted them, the wirelength means little.
    const bool telling = wirelength && options_.way_back.cells;
    monitor_.note(fmt::format(
        "moved {} and {}{}{}", counted(changes_->moved_macros.size(), "macro"),
        options_.way_back.unplace_cells ? "unplaced " : "", counted(changes_->cells.size(), "cell"),
        telling ? fmt::format("; wirelength now {:.3f}", *wirelength) : ""));
  }

  void summarise_losses() {
    if (!inputs_.chip) return;
    std::map<std::string, std::size_t> ignored = inputs_.chip->ignored;
    if (import_) {
      const NetFate& nets = import_->nets;
      ignored["unconnected filler"] = import_->nodes.fillers_left_out;
      ignored["one-node net"] = nets.single;
      ignored["dropped net"] = std::count(nets.dropped.begin(), nets.dropped.end(), 1);
      figures_.set("nets_listed_by_a_sink", nets.carried).set("nets_merged", nets.merged);
      if (nets.carried + nets.merged > 0) {
        monitor_.note(fmt::format(
            "a node lists one net, so of further outputs {} went to a sink and {} were merged",
            nets.carried, nets.merged));
      }
      if (!options_.floorplan_output) note_lost_rules();
    }
    Json counts = Json::object();
    std::vector<std::string> items;
    for (const auto& [noun, count] : ignored) {
      if (count == 0) continue;
      counts.set(noun, count);
      items.push_back(counted(count, noun));
    }
    figures_.set("left_out", counts);
    if (!items.empty()) monitor_.note(fmt::format("left out: {}", list_some(items, items.size())));
  }

  void note_lost_rules() const {
    const Chip& source = *inputs_.chip;
    double widest = 0;
    for (const auto& [id, halo] : source.halos)
      widest = std::max({widest, halo.left_um, halo.bottom_um, halo.right_um, halo.top_um});
    if (widest > 0)
      monitor_.note(fmt::format(
          "the netlist has no halos (the widest is {}); --floorplan-out keeps them", widest));
    formats::Tally fenced;
    for (const auto& [id, fence] : source.fence_of) {
      const bool movable = source.instances[id].pose.status != formats::Status::kFixed;
      if (movable && is_block(source.master_of(id).kind)) fenced.add(source.instance_names[id]);
    }
    fenced.warn(monitor_, source.file, "macro", "in a region, which only --floorplan-out keeps");
  }

  const Options& options_;
  OutputFormat format_;
  Json& figures_;
  Monitor& monitor_;
  Outputs outputs_;
  Inputs inputs_;
  std::optional<Changes> changes_;
  std::optional<Import> import_;
  std::optional<Chip> made_up_;
};

}  // namespace

void convert(Options options, Json& figures, Monitor& monitor) {
  const OutputFormat format = options.to ? *options.to : format_for(options.output);
  check(options, format);
  options.import.settings = options.read.settings;
  options.read.will_copy = format == OutputFormat::kDef || format == OutputFormat::kPl ||
                           format == OutputFormat::kBookshelf;
  Conversion(options, format, figures, monitor).run();
}

}  // namespace wireloom::convert
