// Eight floats without vector instructions, for a GPU's thread and for plain processors. Included
// as layers-inl.h says.

struct alignas(16) Float8 {
  std::array<float, kLanes> lane;
};

template <typename Lane>
WIRELOOM_HOST_DEVICE Float8 by_lane(const Lane& lane) {
  Float8 result;
  for (int i = 0; i < kLanes; ++i) result.lane[i] = lane(i);
  return result;
}

WIRELOOM_HOST_DEVICE inline Float8 splat(float value) {
  return by_lane([&](int) { return value; });
}

// Rows start on whole vectors of eight, which lets a GPU move four floats at a time.
WIRELOOM_HOST_DEVICE inline Float8 load(const float* from) {
#ifdef __CUDA_ARCH__
  const float4 low = reinterpret_cast<const float4*>(from)[0];
  const float4 high = reinterpret_cast<const float4*>(from)[1];
  return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
#else
  const auto* aligned = static_cast<const float*>(__builtin_assume_aligned(from, 16));
  return by_lane([&](int i) { return aligned[i]; });
#endif
}

WIRELOOM_HOST_DEVICE inline void store(Float8 values, float* to) {
  const std::array<float, kLanes>& lane = values.lane;
#ifdef __CUDA_ARCH__
  reinterpret_cast<float4*>(to)[0] = {lane[0], lane[1], lane[2], lane[3]};
  reinterpret_cast<float4*>(to)[1] = {lane[4], lane[5], lane[6], lane[7]};
#else
  auto* aligned = static_cast<float*>(__builtin_assume_aligned(to, 16));
  for (int i = 0; i < kLanes; ++i) aligned[i] = lane[i];
#endif
}

WIRELOOM_HOST_DEVICE inline Float8 operator+(Float8 a, Float8 b) {
  return by_lane([&](int i) { return a.lane[i] + b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Float8 operator-(Float8 a, Float8 b) {
  return by_lane([&](int i) { return a.lane[i] - b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Float8 operator*(Float8 a, Float8 b) {
  return by_lane([&](int i) { return a.lane[i] * b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Float8 higher(Float8 a, Float8 b) {
  return by_lane([&](int i) { return a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Float8 lower(Float8 a, Float8 b) {
  return by_lane([&](int i) { return a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Float8 where_positive(Float8 test, Float8 value) {
  return by_lane([&](int i) { return test.lane[i] > 0 ? value.lane[i] : 0.0F; });
}
