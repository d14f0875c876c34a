#include "fuzz/chip_checks.h"

#include "wireloom/formats/bookshelf/bookshelf.h"

// The input replaces the sample's file of the kind that its first line names: "UCLA nets".
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  const std::string_view title(reinterpret_cast<const char*>(data),
                               std::min<std::size_t>(size, 12));
  const auto open = [&](const std::string& path) {
    const std::string kind = path.substr(path.rfind('.') + 1);
    if (title.find(kind) != std::string_view::npos) return fuzz::as_file(data, size);
    return kind == "shapes" ? InputFile::from_text(path, "") : fuzz::sample(path);
  };
  fuzz::accepts([&] { formats::read_aux(fuzz::as_file(data, size)); });
  const formats::BookshelfFiles files{
      "shelf.aux",
      {"shelf.nodes", "shelf.nets", "shelf.wts", "shelf.pl", "shelf.scl", "shelf.shapes"}};
  formats::Chip chip;
  if (fuzz::accepts([&] { formats::read_bookshelf(files, open("shelf.pl"), open, {}, chip); }))
    fuzz::check_import(chip);
  return 0;
}
