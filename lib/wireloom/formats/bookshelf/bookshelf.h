#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/output_file.h"
#include "wireloom/formats/chip_names.h"
#include "wireloom/formats/splice.h"

namespace wireloom::formats {

struct BookshelfOptions {
  double scale = 1;       ///< Bookshelf units to the micron.
  double macro_rows = 1;  ///< A movable node is a macro if it is taller than this many rows.
};

/// The paths that an .aux file lists, as seen from here.
struct BookshelfFiles {
  std::string aux;
  std::vector<std::string> paths;

  /// The one that ends in `extension` (".nodes"), with or without ".gz"; or null.
  [[nodiscard]] const std::string* find(std::string_view extension) const;
};

/// Where things stand in the text of a .pl, so that it can be copied with a few of them changed.
struct PlText {
  struct Entry {
    ByteRange position;  ///< "x y : N", without the name and "/FIXED".
    bool listed = false;
  };
  std::vector<Entry> entries;  ///< By instance.
  std::uint64_t bytes = 0;
  bool ends_in_newline = true;
};

/// Takes NAME.gz for a NAME that is missing.
BookshelfFiles read_aux(InputFile file);

/// Each node becomes an instance with a master of its own. `pl` replaces the listed .pl.
PlText read_bookshelf(const BookshelfFiles& files, InputFile pl, const FileOpener& open,
                      const BookshelfOptions& options, Chip& chip,
                      Monitor& monitor = Monitor::silent());

/// Copies `original` byte for byte, but for the positions that differ from the chip's own.
void rewrite_pl(OutputFile& out, InputFile original, const PlText& text, const Chip& chip,
                const Poses& poses, double scale);

/// Writes any chip that has rows. Ports and hard blockages become terminals.
class BookshelfWriter {
 public:
  static constexpr std::array<std::string_view, 5> kExtensions = {".nodes", ".nets", ".wts", ".pl",
                                                                  ".scl"};

  /// Borrows its arguments.
  BookshelfWriter(const Chip& chip, const Poses& poses, double scale);

  void write(OutputFile& out, std::string_view extension) const;

 private:
  struct Node;

  [[nodiscard]] Node node(std::size_t index) const;
  void write_nodes(OutputFile& out) const;
  void write_nets(OutputFile& out) const;
  void write_weights(OutputFile& out) const;
  void write_positions(OutputFile& out) const;
  void write_rows(OutputFile& out) const;

  const Chip& chip_;
  const Poses& poses_;
  double scale_;
  StringList names_;  // Instances, ports, blockages.
  std::vector<Rect> blockages_;
};

}  // namespace wireloom::formats
