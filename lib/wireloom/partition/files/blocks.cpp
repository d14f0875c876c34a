#include "wireloom/partition/files/blocks.h"

#include <algorithm>

#include "wireloom/base/numbers.h"
#include "wireloom/partition/files/rows.h"

namespace wireloom::partition {
namespace {

Blocks read_labels(InputFile file, VertexId vertices, BlockId least, BlockId k) {
  Scanner scanner(std::move(file));
  Blocks blocks;
  while (next_filled_row(scanner)) {
    if (blocks.size() == vertices) {
      const Location first_extra = scanner.location();
      std::size_t lines = blocks.size() + 1;
      while (lines < kMaxCount && next_filled_row(scanner)) ++lines;
      throw InputError(first_extra, fmt::format("expected a line for each of {} vertices, found {}",
                                                vertices, lines));
    }
    blocks.push_back(static_cast<BlockId>(scanner.integer("a block", least, k - 1)));
    expect_row_end(scanner, "the block");
  }
  if (blocks.size() < vertices) {
    scanner.fail(
        fmt::format("expected a line for each of {} vertices, found {}", vertices, blocks.size()));
  }
  return blocks;
}

BlockId parse_block(const Scanner& scanner, std::string_view text, BlockId least, BlockId k) {
  const std::optional<std::int64_t> block = parse_number<std::int64_t>(trim(text));
  if (!block || *block < least || *block >= k) {
    scanner.fail_expected(fmt::format("a block in {}..{}", least, k - 1), trim(text));
  }
  return static_cast<BlockId>(*block);
}

}  // namespace

Blocks read_blocks(InputFile file, VertexId vertices, BlockId k) {
  return read_labels(std::move(file), vertices, 0, k);
}

Blocks read_fixed(InputFile file, VertexId vertices, BlockId k) {
  return read_labels(std::move(file), vertices, kFree, k);
}

void write_blocks(OutputFile& out, const Blocks& blocks) {
  for (const BlockId block : blocks) out.print("{}\n", block);
}

std::vector<double> read_shares(InputFile file, BlockId k) {
  constexpr double kUnnamed = -1;
  Scanner scanner(std::move(file));
  std::vector<double> shares(k, kUnnamed);
  double named = 0;
  while (next_filled_row(scanner)) {
    const std::string_view row = scanner.rest();
    const std::size_t equals = row.find('=');
    if (equals == std::string_view::npos) scanner.fail_expected("'BLOCK = SHARE'", row);
    const std::string_view range = row.substr(0, equals);
    const std::size_t dash = range.find('-');
    const BlockId first = parse_block(scanner, range.substr(0, dash), 0, k);
    const BlockId last = dash == std::string_view::npos
                             ? first
                             : parse_block(scanner, range.substr(dash + 1), first, k);
    scanner.advance(equals + 1);
    const double share = scanner.real("a share");
    if (share <= 0 || share > 1) scanner.fail("a share must be above 0 and at most 1");
    expect_row_end(scanner, "the share");
    for (BlockId b = first; b <= last; ++b) {
      if (shares[b] != kUnnamed) scanner.fail(fmt::format("block {} has a share already", b));
      shares[b] = share;
      named += share;
    }
  }
  const auto unnamed = static_cast<double>(std::ranges::count(shares, kUnnamed));
  if (named == 0) scanner.fail("expected 'BLOCK = SHARE', found nothing");
  if (unnamed == 0) return shares;
  if (named >= 1) scanner.fail("the shares leave nothing for the blocks that are not named");
  std::ranges::replace(shares, kUnnamed, (1 - named) / unnamed);
  return shares;
}

}  // namespace wireloom::partition
