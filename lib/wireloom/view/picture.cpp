#include "wireloom/view/picture.h"

#include <optional>

#include "wireloom/base/svg.h"
#include "wireloom/view/layers.h"

namespace wireloom::view {
namespace {

constexpr double kMargin = 20;
constexpr double kTitleHeight = 48;
constexpr double kDrawingExtent = 800;
constexpr double kPanelWidth = 230;
constexpr double kPanelHeight = 530;
constexpr double kLineHeight = 21;

// The column beside the drawing, written from the top down.
class Panel {
 public:
  Panel(OutputFile& out, double left) : out_(out), left_(left) {}

  void figures(const Scene& scene) {
    std::string_view style = R"( font-weight="bold")";
    for (const auto& [label, value] : scene.figures) {
      figure(label, value, std::exchange(style, ""));
    }
    y_ += kLineHeight / 2;
  }

  void legend(const Scene& scene) {
    for (const auto& [style, text] : legend_of(scene)) {
      out_.print(R"(<rect class="key {}" x="{:g}" y="{:g}" width="13" height="13" rx="{}"/>)",
                 style, left_, y_ - 11, style == "port" ? 7 : 0);
      out_.print("<text x=\"{:g}\" y=\"{:g}\">{}</text>\n", left_ + 22, y_, text);
      y_ += kLineHeight;
    }
  }

  void scale(const HeatMap& map) {
    constexpr int kSteps = 42;
    constexpr double kStepWidth = (kPanelWidth - kMargin) / kSteps;
    y_ += kLineHeight / 2;
    figure(map.name, "");
    for (int step = 0; step < kSteps; ++step) {
      out_.print("<rect x=\"{:g}\" y=\"{:g}\" width=\"{:g}\" height=\"14\" fill=\"{}\"/>\n",
                 left_ + step * kStepWidth, y_ - 12, kStepWidth + 0.5,
                 heat_colour((step + 0.5) / kSteps));
    }
    y_ += kLineHeight;
    figure("0", fmt::format("{:.2f}", map.full_scale()));
  }

 private:
  void figure(std::string_view label, std::string_view value, std::string_view style = "") {
    out_.print(R"(<text x="{:g}" y="{:g}"{}>{}</text>)", left_, y_, style, label);
    out_.print("<text x=\"{:g}\" y=\"{:g}\" text-anchor=\"end\"{}>{}</text>\n",
               left_ + kPanelWidth - kMargin, y_, style, value);
    y_ += kLineHeight;
  }

  OutputFile& out_;
  double left_;
  double y_ = kTitleHeight + 12;
};

}  // namespace

void write_svg(OutputFile& out, const Scene& scene, Heat shown) {
  const std::optional<HeatMap>& heat = scene.heat[static_cast<int>(shown)];
  const Viewport viewport(scene.shown_um(), {kMargin, kTitleHeight}, kDrawingExtent);
  const double panel_left = std::ceil(viewport.size().width) + 2.5 * kMargin;
  out.print(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:g}" height="{1:g}" viewBox="0 0 {0:g} {1:g}")",
      panel_left + kPanelWidth,
      std::max(kPanelHeight, std::ceil(viewport.size().height) + kTitleHeight + kMargin));
  out.print(" font-family=\"sans-serif\" font-size=\"14\">\n<style>{}</style>\n", kLayerStyle);
  out.write("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
  out.print("<text x=\"{:g}\" y=\"30\" font-size=\"17\">{}</text>\n", kMargin,
            escape_markup(scene.title));
  out.write(heat ? "<g class=\"heated\">\n" : "<g>\n");
  if (heat) draw_heat(out, *heat, viewport);
  draw_scene(out, scene, viewport);

  Panel panel(out, panel_left);
  panel.figures(scene);
  panel.legend(scene);
  if (heat) panel.scale(*heat);
  out.write("</g>\n</svg>\n");
}

}  // namespace wireloom::view
