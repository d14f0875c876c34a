#include "wireloom/base/hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wireloom {

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

struct Hasher::State {
  XXH64_state_t xxh;
};

Hasher::Hasher() : state_(std::make_unique<State>()) { XXH64_reset(&state_->xxh, 0); }

Hasher::~Hasher() = default;

void Hasher::add_bytes(std::string_view bytes) {
  XXH64_update(&state_->xxh, bytes.data(), bytes.size());
}

std::string Hasher::text() const {
  return fmt::format("xxh64:{:016x}", XXH64_digest(&state_->xxh));
}

}  // namespace wireloom
