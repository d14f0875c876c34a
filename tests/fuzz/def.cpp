#include "fuzz/chip_checks.h"

#include "wireloom/formats/lefdef/def.h"
#include "wireloom/route/router.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  formats::Chip chip = fuzz::chip_with_library();
  formats::DefText text;
  if (!fuzz::accepts([&] { text = formats::read_def(fuzz::as_file(data, size), chip); })) return 0;
  fuzz::check_import(chip);
  fuzz::accepts([&] {
    const route::Router router(chip);
    if (router.grid().size() > 10'000) return;
    const route::Result result = router.route(chip.poses, router.capacities(chip.poses));
    route::Totals layers;
    for (const route::Totals& layer : result.layers) layers.add(layer);
    if (layers.demand != result.totals.demand || layers.overflow != result.totals.overflow)
      std::abort();
  });

  // A NUL marks binary data only near a file's start, to which the copy may move it.
  if (std::count(data, data + size, 0) > 0) return 0;

  // A copy with every component moved must read back with them there.
  const formats::Pose pose{{}, Orientation::kFW, formats::Status::kFixed};
  chip::Poses moved = chip.poses;
  std::ranges::fill(moved.instances, pose);
  OutputFile out = OutputFile::in_memory();
  formats::rewrite_def(out, fuzz::as_file(data, size), text, chip, moved,
                       formats::DefContent::kAll);
  formats::Chip again = fuzz::chip_with_library();
  formats::read_def(InputFile::from_text("copy", out.text()), again);
  if (again.poses.instances != moved.instances) std::abort();
  return 0;
}
