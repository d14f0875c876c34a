#include "wireloom/formats/bookshelf/bookshelf.h"

#include <doctest/doctest.h>

#include "formats/chip_support.h"
#include "wireloom/base/error.h"

namespace wireloom::formats {
namespace {

using namespace testing;

// The sample, with one of its files replaced.
Chip shelf(const std::string& extension = "", const std::string& text = "",
           const BookshelfOptions& options = {}) {
  const auto open = [&](const std::string& path) {
    return InputFile::from_text(path, path == "shelf" + extension ? text : flow_text(path));
  };
  BookshelfFiles files = read_aux(open("shelf.aux"));
  if (extension == ".shapes") files.paths.emplace_back("shelf.shapes");
  Chip chip;
  read_bookshelf(files, open("shelf.pl"), open, options, chip);
  return chip;
}

TEST_CASE("Bookshelf nodes become cells, macros and ports") {
  using enum MasterClass;
  const auto classes = [](const Chip& chip) {
    std::vector<MasterClass> kinds;
    kinds.reserve(chip.instance_count());
    for (const chip::Master& master : chip.library.masters) kinds.push_back(master.kind);
    return kinds;
  };
  const Chip chip = shelf();
  CHECK(classes(chip) == std::vector{kCell, kCell, kMacro, kMacro, kMacro, kTerminal});
  CHECK(to_um(chip.core()) == Box{10, 20, 110, 60});
  CHECK(chip.nets.weight == std::vector<double>{1, 2, 1});
  CHECK(to_um(chip.position(chip.nets[1][1], chip.poses).value()) == Point{50, 35});
  const Chip scaled = shelf("", "", {.scale = 10, .macro_rows = 2});
  CHECK(classes(scaled) == std::vector{kCell, kCell, kCell, kCell, kMacro, kTerminal});
  CHECK(to_um(scaled.core()) == Box{1, 2, 11, 6});
}

TEST_CASE("Bookshelf nodes piled on one spot are unplaced") {
  const Chip chip =
      shelf(".pl", "a 0 0\nb 0 0\nbig 0 0\nsmall 0 0\nblock 100 50\npad 0 0 /FIXED_NI\n");
  CHECK(chip.poses[2].status == Status::kUnplaced);
  CHECK(chip.poses[4].status == Status::kFixed);
}

TEST_CASE("a .shapes file replaces a node's box by its pieces") {
  const Chip chip =
      shelf(".shapes", "NumNonRectangularNodes : 1\nblock: 2\n s0 100 50 10 5\n s1 100 55 5 5\n");
  REQUIRE(chip.blockages.size() == 2);
  CHECK(to_um(chip.blockages[1].rect) == Box{100, 55, 105, 60});
  CHECK(chip.master_of(4).kind == MasterClass::kCover);
}

TEST_CASE("the Bookshelf reader names the line and the fault") {
  const std::vector<std::array<std::string, 3>> cases = {
      {".aux", "RowBasedPlacement : shelf.nodes", "shelf.aux:1: no .nets file is listed"},
      {".nodes", "NumNodes : 3\na 1 1\n",
       "shelf.nodes:1: NumNodes says 3, but the file has 1; is it cut off?"},
      {".nodes", "a 1 1\na 1 1", "shelf.nodes:2: a second node 'a'"},
      {".nets", "NetDegree : 2 n\na I\n", "shelf.nets:2: net 'n' lacks 1 pin"},
      {".nets", "NetDegree : 1\nz I\n", "shelf.nets:2: there is no node 'z'"},
      {".nets", "NetDegree : 1\na I : %50 %0\n",
       "shelf.nets:2: offsets in per cent of the node's size are not supported; give lengths"},
      {".pl", "", "shelf.pl: the file is empty"},
      {".pl", "a 1 1,5", "shelf.pl:1: expected a y, found '1,5'"},
      {".scl", "CoreRow Horizontal\nHeight : 1\n", "shelf.scl:2: the file ends inside a row"},
  };
  for (const auto& [extension, text, message] : cases)
    CHECK_THROWS_WITH_AS(shelf(extension, text), message.c_str(), InputError);
}

}  // namespace
}  // namespace wireloom::formats
