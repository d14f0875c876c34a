#include <fmt/format.h>

#include <functional>

#include "wireloom/formats/lefdef/def_printer.h"

namespace wireloom::formats {
namespace {

class DefRewriter {
 public:
  DefRewriter(OutputFile& out, const DefText& text, const Chip& chip, const Poses& poses,
              DefContent content)
      : out_(out),
        text_(text),
        chip_(chip),
        poses_(poses),
        printer_(chip, poses, text),
        writes_nets_(text.has_other_nets &&
                     (content == DefContent::kAll || text.net_section.entries > 0)),
        writes_all_(writes_nets_ || content == DefContent::kAll) {}

  std::size_t run(InputFile original) {
    edit_components();
    edit_pins();
    edit_blockages();
    const std::size_t unrouted = edit_nets();
    std::ranges::stable_sort(edits_, {}, [](const Edit& edit) { return edit.range.begin; });
    Splicer splicer(std::move(original), out_);
    for (const Edit& edit : edits_) {
      splicer.replace(edit.range, edit.text);
      if (edit.print) edit.print();
    }
    splicer.finish(text_.bytes);
    return unrouted;
  }

 private:
  // What is long is printed when its turn comes, not held.
  struct Edit {
    ByteRange range;
    std::string text = {};
    std::function<void()> print = {};
  };

  [[nodiscard]] bool is_removed(InstanceId id) const {
    return poses_[id].status == Status::kRemoved;
  }

  [[nodiscard]] bool has_moved(Connection c) const {
    if (c.is_port())
      return !text_.pins[c.pin] ||
             poses_.ports[c.pin].shapes != text_.pins[c.pin]->stated_pose.shapes;
    const Pose& now = poses_[c.instance];
    const std::optional<DefText::Component>& entry = text_.components[c.instance];
    return !entry || now.corner != entry->stated_pose.corner ||
           now.orientation != entry->stated_pose.orientation ||
           has_position(now.status) != has_position(entry->stated_pose.status) ||
           entry->stated_master != chip_.masters[c.instance];
  }

  void append(const DefText::Section& section, std::string_view name, std::size_t removed,
              std::size_t added, std::function<std::string(std::size_t)> entry) {
    if (section.count && removed + added > 0)
      edits_.push_back({*section.count, std::to_string(section.entries - removed + added)});
    if (added == 0) return;
    edits_.push_back(
        {{section.append_at, section.append_at}, "", [=, this, entry = std::move(entry)] {
           if (!section.count) out_.print("{} {} ;{}", name, added, printer_.newline());
           for (std::size_t i = 0; i < added; ++i) out_.print("{}{}", entry(i), printer_.newline());
           if (!section.count) out_.print("END {}{}", name, printer_.newline());
         }});
  }

  void edit_components() {
    std::vector<InstanceId> added;
    std::size_t removed = 0;
    for (InstanceId id = 0; id < chip_.instance_count(); ++id) {
      const std::optional<DefText::Component>& entry = text_.components[id];
      const bool changed = poses_[id] != (entry ? entry->stated_pose : Pose{});
      if (!entry) {
        if (!is_removed(id) && (writes_all_ || changed || is_block(chip_.master_of(id).kind)))
          added.push_back(id);
      } else if (is_removed(id)) {
        edits_.push_back({entry->entry});
        ++removed;
      } else {
        if (entry->stated_master != chip_.masters[id])
          edits_.push_back(
              {entry->master, std::string(chip_.library.master_name(chip_.masters[id]))});
        if (changed)
          edits_.push_back(
              {entry->pose, (entry->pose.begin == entry->pose.end ? " " : "") + printer_.pose(id)});
      }
    }
    const std::size_t count = added.size();
    append(
        text_.component_section, "COMPONENTS", removed, count,
        [this, added = std::move(added)](std::size_t i) { return printer_.component(added[i]); });
    for (const auto& [id, range] : text_.mentions) {
      const ByteRange nets = text_.net_section.whole;
      const bool goes_anyway = writes_nets_ && range.begin >= nets.begin && range.begin < nets.end;
      if (is_removed(id) && !goes_anyway) edits_.push_back({range});
    }
  }

  void edit_pins() {
    for (PortId id = 0; id < chip_.ports.size(); ++id) {
      const std::optional<DefText::Pin>& entry = text_.pins[id];
      if (!entry) continue;
      if (writes_nets_ && entry->net.end > 0)
        edits_.push_back({entry->net, printer_.net_of_port(id)});
      if (poses_.ports[id] == entry->stated_pose) continue;
      for (const ByteRange range : entry->geometry) edits_.push_back({range});
      edits_.push_back({{entry->end, entry->end}, printer_.port_geometry(id)});
    }
    if (!writes_all_) return;
    const std::vector<std::string> lines = printer_.new_pins();
    append(text_.pin_section, "PINS", 0, lines.size(), [lines](std::size_t i) { return lines[i]; });
  }

  void edit_blockages() {
    for (const DefText::TiedShape& shape : text_.tied_shapes) {
      if (!has_moved({shape.instance})) continue;
      const auto moved = [&](const Rect& rect) {
        return chip_.carried(rect, shape.instance, text_.components[shape.instance]->stated_pose,
                             poses_[shape.instance]);
      };
      std::string points;
      for (const Xy vertex : shape.vertices)
        points.append(points.empty() ? "" : " ") += printer_.point(moved(Rect::at(vertex)).low());
      if (shape.vertices.size() == 2)
        points = printer_.corners(moved(chip::bounding_rect(shape.vertices)));
      edits_.push_back({shape.text, points});
    }
  }

  std::size_t edit_nets() {
    std::vector<NetId> unrouted;
    for (const auto& [net, range] : text_.wires) {
      if (!writes_nets_) {
        if (std::ranges::none_of(chip_.nets[net], [&](Connection c) { return has_moved(c); }))
          continue;
        edits_.push_back({range});
      }
      if (unrouted.empty() || unrouted.back() != net) unrouted.push_back(net);
    }
    if (writes_nets_) {
      edits_.push_back({text_.net_section.whole, "", [this] {
                          printer_.print_nets(out_);
                          if (!text_.net_section.count) out_.write(printer_.newline());
                        }});
    }
    return unrouted.size();
  }

  OutputFile& out_;
  const DefText& text_;
  const Chip& chip_;
  const Poses& poses_;
  DefPrinter printer_;
  bool writes_nets_;
  bool writes_all_;
  std::vector<Edit> edits_;
};

}  // namespace

std::size_t rewrite_def(OutputFile& out, InputFile original, const DefText& text, const Chip& chip,
                        const Poses& poses, DefContent content) {
  return DefRewriter(out, text, chip, poses, content).run(std::move(original));
}

}  // namespace wireloom::formats
