// Eight floats without vector instructions, for a GPU's thread and for plain processors. Included
// as layers-inl.h says.

struct alignas(16) Octet {
  std::array<float, kOctet> lane;
};

template <typename Lane>
WIRELOOM_HOST_DEVICE Octet by_lane(const Lane& lane) {
  Octet result;
  for (int i = 0; i < kOctet; ++i) result.lane[i] = lane(i);
  return result;
}

WIRELOOM_HOST_DEVICE inline Octet splat(float value) {
  return by_lane([&](int) { return value; });
}

// Rows start on whole octets, which lets a GPU move four floats at a time.
WIRELOOM_HOST_DEVICE inline Octet load(const float* from) {
#ifdef __CUDA_ARCH__
  const float4 low = reinterpret_cast<const float4*>(from)[0];
  const float4 high = reinterpret_cast<const float4*>(from)[1];
  return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
#else
  const auto* aligned = static_cast<const float*>(__builtin_assume_aligned(from, 16));
  return by_lane([&](int i) { return aligned[i]; });
#endif
}

WIRELOOM_HOST_DEVICE inline void store(Octet octet, float* to) {
  const std::array<float, kOctet>& lane = octet.lane;
#ifdef __CUDA_ARCH__
  reinterpret_cast<float4*>(to)[0] = {lane[0], lane[1], lane[2], lane[3]};
  reinterpret_cast<float4*>(to)[1] = {lane[4], lane[5], lane[6], lane[7]};
#else
  auto* aligned = static_cast<float*>(__builtin_assume_aligned(to, 16));
  for (int i = 0; i < kOctet; ++i) aligned[i] = lane[i];
#endif
}

WIRELOOM_HOST_DEVICE inline Octet operator+(Octet a, Octet b) {
  return by_lane([&](int i) { return a.lane[i] + b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Octet operator-(Octet a, Octet b) {
  return by_lane([&](int i) { return a.lane[i] - b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Octet operator*(Octet a, Octet b) {
  return by_lane([&](int i) { return a.lane[i] * b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Octet higher(Octet a, Octet b) {
  return by_lane([&](int i) { return a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Octet lower(Octet a, Octet b) {
  return by_lane([&](int i) { return a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]; });
}
WIRELOOM_HOST_DEVICE inline Octet where_positive(Octet test, Octet value) {
  return by_lane([&](int i) { return test.lane[i] > 0 ? value.lane[i] : 0.0F; });
}
