#include "wireloom/flow/scenes.h"

#include <filesystem>

#include "wireloom/flow/scene_analyses.h"
#include "wireloom/flow/time_chip.h"
#include "wireloom/route/routable.h"
#include "wireloom/view/chip_scene.h"

namespace wireloom::flow {
namespace {

// The file's name, or its path where that alone tells it from `other`.
std::string title_for(const std::string& path, const std::string& other) {
  const auto name_of = [](const std::string& file) { return file.substr(file.rfind('/') + 1); };
  if (path == "-") return other.empty() ? "" : "standard input";
  return name_of(path) == name_of(other) ? path : name_of(path);
}

// A pipe cannot be looked into and opened again, but a real design always has a LEF or an .aux.
bool is_real_design(const ReadOptions& read) {
  constexpr std::size_t kMostWithNetlist = 3;
  if (!read.lefs.empty() || read.paths.size() > kMostWithNetlist) return true;
  if (read.from) return read.from != InputFormat::kNetlist;
  return std::ranges::any_of(read.paths, [](const std::string& path) {
    std::error_code ignored;
    if (path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, ignored)) return false;
    InputFile file(path);
    const std::optional<InputFormat> format = recognise(file);
    return format == InputFormat::kLef || format == InputFormat::kDef ||
           format == InputFormat::kVerilog || format == InputFormat::kBookshelf;
  });
}

std::vector<view::Scene> netlist_scenes(SceneOptions& options, Monitor& monitor) {
  std::vector<std::string> paths = options.read.paths;
  if (options.netlist) paths.insert(paths.begin(), *options.netlist);
  if (paths.empty()) paths.emplace_back("-");
  formats::DesignSource& source = options.source;
  if (source.plc) paths.insert(paths.begin() + 1, *source.plc);
  if (paths.size() > 3) throw UsageError("name a netlist and at most two placements");
  source.netlist = paths[0];
  if (paths.size() > 1) source.plc = paths[1];
  std::vector<view::Scene> scenes;
  if (paths.size() < 3) {
    scenes.push_back(view::make_scene(title_for(paths.back(), ""),
                                      formats::load_design(source, monitor), options.weights,
                                      options.read.rules, monitor));
    return scenes;
  }
  const formats::NetlistFile file = formats::read_netlist(source.netlist, monitor);
  for (const auto& [path, beside] :
       {std::pair(paths[1], paths[2]), std::pair(paths[2], paths[1])}) {
    formats::Layout layout =
        formats::resolve_layout(file, formats::read_plc_for(file, path, monitor), source, monitor);
    scenes.push_back(view::make_scene(
        title_for(path, beside),
        Design{file.netlist, std::move(layout.placement), std::move(layout.settings)},
        options.weights, options.read.rules, scenes.empty() ? monitor : Monitor::silent()));
  }
  return scenes;
}

// A design that cannot be routed or timed is still drawn, since the picture may show why.
template <typename Step>
void attempt(std::string_view what, Monitor& monitor, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    monitor.warn(fmt::format("no {} are shown: {}", what, error.what()));
  }
}

}  // namespace

view::Scene real_scene(std::string title, const Inputs& inputs, bool buffered, int threads,
                       Monitor& monitor) {
  const Chip& chip = *inputs.chip;
  view::Scene scene = view::make_scene(std::move(title), chip, chip.poses);
  if (std::ranges::count(chip.poses.instances, chip::Status::kUnplaced, &chip::Pose::status) > 0) {
    monitor.note("routes and timing paths are shown once every instance has a position");
    return scene;
  }
  if (route::has_routing_layers(chip)) {
    attempt("routes", monitor, [&] {
      const route::Router router(chip);
      require_routable(router, chip.poses, monitor);
      add_routing(scene, router, chip.poses,
                  router.route(chip.poses, router.capacities(chip.poses, threads),
                               {.threads = threads}, monitor));
    });
  }
  if (buffered || can_time(inputs)) {
    attempt("timing paths", monitor, [&] {
      const timing::Graph graph = timing_graph(
          inputs, buffered ? timing::Mode::kBuffered : timing::Mode::kAsBuilt, monitor);
      timing::Timer timer(graph, threads);
      time_as_read(timer, Wires::kPlacement, monitor);
      add_timing(scene, timer, chip.poses);
    });
  } else if (!inputs.liberty.libraries.empty()) {
    monitor.warn("no timing paths are shown: name an SDC file with create_clock");
  }
  return scene;
}

std::vector<view::Scene> load_scenes(SceneOptions options, Monitor& monitor) {
  if (options.netlist || options.source.plc || !is_real_design(options.read)) {
    if (options.buffered) throw UsageError("--buffered is for a real design with Liberty and SDC");
    return netlist_scenes(options, monitor);
  }
  options.read.for_timing = true;
  std::vector<view::Scene> scenes;
  const Inputs inputs = read_chip(options.read, monitor);
  const std::string& path = inputs.original ? inputs.original->path() : inputs.chip->file;
  scenes.push_back(
      real_scene(title_for(path, ""), inputs, options.buffered, options.read.threads, monitor));
  return scenes;
}

}  // namespace wireloom::flow
