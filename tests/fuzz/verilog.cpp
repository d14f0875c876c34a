#include "wireloom/formats/verilog/verilog.h"

#include "fuzz/chip_checks.h"
#include "wireloom/chip/new_floorplan.h"
#include "wireloom/formats/lefdef/def.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  formats::Chip chip = fuzz::chip_with_library();
  const bool accepted = fuzz::accepts([&] {
    std::vector<InputFile> files;
    files.push_back(fuzz::as_file(data, size));
    const auto include = [](const std::string& path) {
      return InputFile::from_text(path, "wire included;");
    };
    formats::read_verilog(std::move(files), include, {}, chip);
    convert::classify_masters(chip);
    make_floorplan(chip, {});
  });
  if (!accepted || chip.ports.size() > 10000) return 0;
  fuzz::check_import(chip);

  // Whatever the names, the DEF must hold the same design.
  OutputFile out = OutputFile::in_memory();
  formats::write_def(out, chip, chip.poses);
  formats::Chip again = fuzz::chip_with_library();
  formats::read_def(InputFile::from_text("def", out.text()), again);
  if (again.masters != chip.masters || again.nets.start != chip.nets.start) std::abort();
  return 0;
}
