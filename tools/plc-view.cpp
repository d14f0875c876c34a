#include "design_flags.h"
#include "physical_flags.h"
#include "wireloom/view/page.h"
#include "wireloom/view/picture.h"

namespace {

using namespace wireloom;

enum class Format : std::uint8_t { kSvg, kHtml };

Format format_named_by(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  const auto ends_in = [&](std::string_view ending) {
    return path.size() >= ending.size() &&
           equals_ignoring_case(path.substr(path.size() - ending.size()), ending);
  };
  if (ends_in(".png") || ends_in(".pdf") || ends_in(".jpg")) {
    throw UsageError("the picture is SVG or HTML; rsvg-convert turns SVG into PNG or PDF");
  }
  return ends_in(".html") || ends_in(".htm") ? Format::kHtml : Format::kSvg;
}

// The file's name, or its path where that alone tells it from `other`.
std::string title_for(const std::string& path, const std::string& other) {
  const auto name_of = [](const std::string& file) { return file.substr(file.rfind('/') + 1); };
  if (path == "-") return other.empty() ? "" : "standard input";
  return name_of(path) == name_of(other) ? path : name_of(path);
}

std::vector<view::Scene> load_scenes(const formats::DesignSource& source,
                                     const std::optional<std::string>& other,
                                     const std::optional<Floorplan>& floorplan, Monitor& monitor) {
  std::vector<view::Scene> scenes;
  const std::string first = source.plc.value_or(source.netlist);
  if (!other) {
    scenes.emplace_back(title_for(first, ""), formats::load_design(source, monitor), floorplan,
                        monitor);
    return scenes;
  }
  const formats::NetlistFile file = formats::read_netlist(source.netlist, monitor);
  for (const auto& [path, beside] : {std::pair(first, *other), std::pair(*other, first)}) {
    formats::Layout layout =
        formats::resolve_layout(file, formats::read_plc_for(file, path, monitor), source, monitor);
    scenes.emplace_back(
        title_for(path, beside),
        Design{file.netlist, std::move(layout.placement), std::move(layout.settings)}, floorplan,
        scenes.empty() ? monitor : Monitor::silent());
  }
  return scenes;
}

}  // namespace

int main(int argc, char** argv) {
  using view::Heat;
  formats::DesignSource source;
  std::optional<std::string> other;
  tools::PhysicalFlags physical;
  std::vector<std::string> reports;
  std::string output = "-";
  std::optional<Format> format;
  std::optional<std::string> title;
  view::Options options;

  cli::Command command("plc-view", "Draw a placement, or write a page to explore it",
                       "plc-view netlist.pb.txt before.plc after.plc -o compare.html");
  tools::add_design_arguments(command, source);
  command.option("OTHER", other, "a second placement, to show beside it (HTML)");
  tools::add_variant_flags(command, source);
  tools::add_weight_flags(command, options.weights);
  command.output(output, "the picture");
  command.choice<Format>("--format", format, {{"svg", Format::kSvg}, {"html", Format::kHtml}},
                         "(default: html if the output's name ends so, else svg)");
  command.choice<Heat>("--heat", options.heat,
                       {{"none", Heat::kNone},
                        {"density", Heat::kDensity},
                        {"congestion", Heat::kCongestion},
                        {"horizontal", Heat::kHorizontal},
                        {"vertical", Heat::kVertical}},
                       "a map to draw under the macros");
  physical.add_flags(command);
  command.option("--curve REPORT", reports, "plot the cost in a --report; may be repeated (HTML)");
  command.option("--title TEXT", title, "the heading (default: the placement's file name)");

  return command.run(argc, argv, [&] {
    const bool html = format.value_or(format_named_by(output)) == Format::kHtml;
    if (!html && (other || !reports.empty())) {
      throw UsageError(fmt::format("{} needs HTML: give -o NAME.html or --format html",
                                   other ? "a second placement" : "--curve"));
    }
    OutputFile out(output);
    std::vector<view::Curve> curves;
    curves.reserve(reports.size());
    for (const std::string& path : reports) curves.push_back(view::read_curve(InputFile(path)));
    std::vector<view::Scene> scenes =
        load_scenes(source, other, physical.floorplan(command.monitor()), command.monitor());
    for (view::Scene& scene : scenes) {
      if (title) scene.title = other ? *title + ": " + scene.title : *title;
    }
    if (html) {
      view::write_html(out, scenes, curves, options);
    } else {
      view::write_svg(out, scenes.front(), options);
    }
    out.commit();
  });
}
