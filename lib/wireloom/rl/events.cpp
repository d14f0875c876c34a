#include "wireloom/rl/events.h"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <chrono>
#include <filesystem>

#include "wireloom/base/numbers.h"
#include "wireloom/comm/host_name.h"
#include "wireloom/rl/events.pb.h"
#include "wireloom/rl/frame.h"

namespace wireloom::rl {
namespace {

// CRC-32C, which is not zlib's, masked as TFRecord wants it.
std::uint32_t masked_crc(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      std::uint32_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1U ^ (crc & 1U) * 0x82F63B78U;
      table[byte] = crc;
    }
    return table;
  }();
  std::uint32_t crc = UINT32_MAX;
  for (const char c : bytes) crc = crc >> 8U ^ kTable[(crc ^ static_cast<std::uint8_t>(c)) & 0xFFU];
  crc = ~crc;
  return (crc >> 15U | crc << 17U) + 0xA282EAD8U;
}

std::string record_of(const tensorboard::Event& event) {
  const std::string payload = event.SerializeAsString();
  const std::string length = little_endian(payload.size(), 8);
  return length + little_endian(masked_crc(length), 4) + payload +
         little_endian(masked_crc(payload), 4);
}

double now_s() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

tensorboard::Event event_at(double wall_time_s, std::uint64_t step) {
  tensorboard::Event event;
  event.set_wall_time(wall_time_s);
  event.set_step(static_cast<std::int64_t>(step));
  return event;
}

std::string big_endian(std::uint32_t value) {
  const std::string bytes = little_endian(value, 4);
  return {bytes.rbegin(), bytes.rend()};
}

std::string png_chunk(std::string_view type, const std::string& data) {
  const std::string body = std::string(type) + data;
  return big_endian(data.size()) + body + big_endian(checksum(body));
}

std::string png_of(const GreyImage& image) {
  std::vector<Bytef> rows;
  for (auto row = image.pixels.begin(); row != image.pixels.end(); row += image.width) {
    rows.push_back(0);  // No filter.
    rows.insert(rows.end(), row, row + image.width);
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  const std::string eight_bit_grey = little_endian(8, 5);
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(image.width) + big_endian(image.height) + eight_bit_grey) +
         png_chunk("IDAT", packed) + png_chunk("IEND", "");
}

// TensorBoard reads a folder's files in the order of their names, so each gets a later second.
std::string new_file_in(const std::string& folder) {
  make_folder(folder);
  constexpr std::string_view kPrefix = "events.out.tfevents.";
  auto second = static_cast<long long>(now_s());
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    const std::string stamp = name.substr(kPrefix.size(), 12);
    second =
        std::max(second, parse_number<long long>(stamp.substr(0, stamp.find('.'))).value_or(0) + 1);
  }
  return fmt::format("{}/{}{}.{}.{}", folder, kPrefix, second, comm::host_name(), getpid());
}

}  // namespace

std::string scalar_record(double wall_time_s, std::uint64_t step, std::span<const Scalar> scalars) {
  tensorboard::Event event = event_at(wall_time_s, step);
  for (const Scalar& scalar : scalars) {
    tensorboard::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(scalar.tag);
    value.set_simple_value(static_cast<float>(scalar.value));
  }
  return record_of(event);
}

EventFile::EventFile(const std::string& folder, std::uint64_t first_step)
    : file_(new_file_in(folder), 0) {
  constexpr int kStart = 1;
  tensorboard::Event version = event_at(now_s(), 0);
  version.set_file_version("brain.Event:2");
  tensorboard::Event start = event_at(now_s(), first_step);
  start.mutable_session_log()->set_status(kStart);
  file_.append(record_of(version) + record_of(start));
}

void EventFile::add(std::uint64_t step, std::span<const Scalar> scalars) {
  file_.append(scalar_record(now_s(), step, scalars));
}

void EventFile::add(std::uint64_t step, const std::string& tag, const GreyImage& image) {
  constexpr int kGrey = 1;
  tensorboard::Event event = event_at(now_s(), step);
  tensorboard::Value& value = *event.mutable_summary()->add_value();
  value.set_tag(tag);
  tensorboard::Image& picture = *value.mutable_image();
  picture.set_width(image.width);
  picture.set_height(image.height);
  picture.set_colorspace(kGrey);
  picture.set_png(png_of(image));
  file_.append(record_of(event));
}

}  // namespace wireloom::rl
