#include "chip_flags.h"
#include "physical_flags.h"
#include "wireloom/flow/scenes.h"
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

}  // namespace

int main(int argc, char** argv) {
  using view::Heat;
  flow::SceneOptions scene;
  tools::PhysicalFlags physical;
  std::vector<std::string> reports;
  std::string output = "-";
  std::optional<Format> format;
  std::optional<std::string> title;
  Heat heat = Heat::kNone;

  cli::Command command("plc-view", "Draw a placement, or write a page to explore it",
                       "plc-view netlist.pb.txt before.plc after.plc -o compare.html");
  command.option("FILE", scene.read.paths,
                 "a netlist and up to two placements, or a real design's files");
  command.option("--netlist-file FILE", scene.netlist, "the netlist, if it is not the first FILE");
  command.option("--init-placement FILE", scene.source.plc, "its placement, likewise");
  tools::add_setting_flags(command, scene.source.flags);
  tools::add_preset_flag(command, scene.source.flags, &scene.weights);
  tools::add_variant_flags(command, scene.source);
  tools::add_weight_flags(command, scene.weights);
  tools::add_reading_flags(command, scene.read);
  command.flag("--buffered", scene.buffered, "time a real design as chip-time --buffered does");
  command.threads(scene.read.threads);
  command.output(output, "the picture");
  command.choice<Format>("--format", format, {{"svg", Format::kSvg}, {"html", Format::kHtml}},
                         "(default: html if the output's name ends so, else svg)");
  command.choice<Heat>("--heat", heat,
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
    const auto needs_html = [&](std::string_view what) {
      if (!html)
        throw UsageError(fmt::format("{} needs HTML: give -o NAME.html or --format html", what));
    };
    if (!reports.empty()) needs_html("--curve");
    OutputFile out(output);
    std::vector<view::Curve> curves;
    curves.reserve(reports.size());
    for (const std::string& path : reports) curves.push_back(view::read_curve(InputFile(path)));
    scene.read.rules = physical.floorplan(command.monitor());
    std::vector<view::Scene> scenes = flow::load_scenes(scene, command.monitor());
    if (scenes.size() > 1) needs_html("a second placement");
    if (heat != Heat::kNone && !scenes[0].heat[static_cast<int>(heat)])
      throw UsageError("a map of congestion needs routing layers, and a position for everything");
    for (view::Scene& one : scenes) {
      if (title) one.title = scenes.size() > 1 ? *title + ": " + one.title : *title;
    }
    if (html) {
      view::write_html(out, scenes, curves, heat);
    } else {
      view::write_svg(out, scenes.front(), heat);
    }
    out.commit();
  });
}
