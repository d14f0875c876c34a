// The one file that sees HDF5.

#include <fmt/format.h>

#include "wireloom/tabular/files/array_logs.h"

#ifdef WIRELOOM_HAVE_HDF5

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "wireloom/base/resources.h"

namespace wireloom::tabular {
namespace {

constexpr int kMaxNesting = 8;
constexpr double kMaxBytesForEach = 1e4;  // In the file: beyond what its compression can give.

class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

// Links that lead elsewhere, as to other files, are not listed.
std::vector<std::string> members_of(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) {
    if (link->type == H5L_TYPE_HARD) static_cast<decltype(names)*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names) < 0) return {};
  sort_naturally(names);
  return names;
}

class Hdf5Log {
 public:
  Hdf5Log(const std::string& file, std::size_t bytes, ColumnTable& table)
      : file_(file), bytes_left_(kMaxBytesForEach * bytes), table_(table) {}

  void read(hid_t root) {
    const std::vector<std::string> members = members_of(root);
    if (std::ranges::any_of(members, [&](auto& name) { return table_.role_of(name) == kReward; })) {
      return read_batch(root, "", false);
    }
    for (const std::string& name : members) {
      if (!name.starts_with("episode_")) continue;
      const Handle episode(H5Gopen2(root, name.c_str(), H5P_DEFAULT));
      if (episode < 0) fail(name, "is no group, or is damaged");
      read_batch(episode, name + '/', true);
    }
  }

 private:
  // The numbers of a dataset, or of all in a group side by side, row by row.
  struct Block {
    std::size_t rows = 0;
    std::size_t width = 0;
    std::vector<double> numbers;
  };

  [[noreturn]] void fail(const std::string& path, std::string_view message) const {
    throw InputError({file_}, fmt::format("{} {}", quote_excerpt(path), message));
  }

  void read_batch(hid_t group, const std::string& folder, bool is_episode) {
    for (const std::string& name : members_of(group)) {
      if (!table_.may_need(name) && (is_episode || !is_list(group, name))) continue;
      const Block block = read_block(group, name, folder + name, 0);
      if (block.width > 0) table_.push(name, block.numbers, block.width);
    }
    table_.end_batch(0, is_episode);
  }

  // One without a role matters only if it may hold the flags that end episodes.
  static bool is_list(hid_t group, const std::string& name) {
    const Handle set(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
    return set >= 0 && H5Sget_simple_extent_ndims(Handle(H5Dget_space(set))) == 1 &&
           holds_numbers(set);
  }

  static bool holds_numbers(hid_t set) {
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(set)));
    return kind == H5T_INTEGER || kind == H5T_FLOAT ||
           kind == H5T_ENUM;  // The last is h5py's bool.
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than kMaxNesting.
  Block read_block(hid_t parent, const std::string& name, const std::string& path, int depth) {
    const Handle object(H5Oopen(parent, name.c_str(), H5P_DEFAULT));
    if (object < 0) fail(path, "is damaged");
    if (H5Iget_type(object) == H5I_DATASET) return read_dataset(object, path);
    if (depth == kMaxNesting) fail(path, "is nested too deeply");
    Block all;
    for (const std::string& member : members_of(object)) {
      const Block part = read_block(object, member, fmt::format("{}/{}", path, member), depth + 1);
      if (all.width > 0 && part.rows != all.rows) fail(path, "has parts of different lengths");
      Block wider{part.rows, all.width + part.width, {}};
      if (wider.width > ColumnTable::kMaxParts) fail(path, "has too many parts for a state");
      for (std::size_t row = 0; row < part.rows; ++row) {
        for (const Block* block : std::array<const Block*, 2>{&all, &part}) {
          const auto first = block->numbers.begin() + row * block->width;
          wider.numbers.insert(wider.numbers.end(), first, first + block->width);
        }
      }
      all = std::move(wider);
    }
    if (all.width == 0) fail(path, "is an empty group");
    return all;
  }

  Block read_dataset(hid_t set, const std::string& path) {
    if (!holds_numbers(set)) fail(path, "holds no plain numbers");
    const Handle properties(H5Dget_create_plist(set));
    if (H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) != 0) {
      fail(path, "is stored in another file");
    }
    std::array<hsize_t, H5S_MAX_RANK> shape{};
    const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(set)), shape.data(), nullptr);
    if (rank < 1) fail(path, "is no array");
    double width = 1;
    for (int axis = 1; axis < rank; ++axis) width *= shape[axis];
    if (width < 1 || width > ColumnTable::kMaxParts) fail(path, "has too many parts for a state");
    bytes_left_ -= 8 * width * shape[0] + 100;
    if (bytes_left_ < 0) fail(path, "claims more numbers than the file can hold");
    if (width * shape[0] > 1e6)
      require_memory(40 * width * shape[0], "the array " + quote_excerpt(path));
    Block block{shape[0], static_cast<std::size_t>(width), {}};
    block.numbers.resize(block.rows * block.width);
    if (!block.numbers.empty() &&
        H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, block.numbers.data()) < 0) {
      fail(path, "is damaged, or compressed in a way that HDF5 itself does not know");
    }
    if (H5Tget_class(Handle(H5Dget_type(set))) == H5T_INTEGER &&
        std::ranges::any_of(block.numbers, [](double n) { return std::abs(n) >= 0x1p53; })) {
      fail(path, "has whole numbers beyond 2^53; number the states from 0");
    }
    return block;
  }

  const std::string& file_;
  double bytes_left_;
  ColumnTable& table_;
};

}  // namespace

bool has_hdf5() { return true; }

void read_hdf5_log(InputFile& file, ColumnTable& table) {
  std::string bytes = file.read_all();
  static std::mutex one_at_a_time;  // HDF5 need not be built for threads.
  const std::scoped_lock lock(one_at_a_time);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // It would print.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, 1 << 16, false);
  H5Pset_file_image(access, bytes.data(), bytes.size());
  // An image needs a name that no file has.
  const Handle root(H5Fopen("/dev/null/log", H5F_ACC_RDONLY, access));
  if (root < 0) throw InputError({file.name()}, "the HDF5 file is damaged or cut short");
  Hdf5Log(file.name(), bytes.size(), table).read(root);
}

}  // namespace wireloom::tabular

#else

namespace wireloom::tabular {

bool has_hdf5() { return false; }

void read_hdf5_log(InputFile& file, ColumnTable& /*table*/) {
  throw UsageError(
      at_location({file.name()},
                  "this build cannot read HDF5; install libhdf5-dev and build again, or save "
                  "the arrays with numpy.savez"));
}

}  // namespace wireloom::tabular

#endif
