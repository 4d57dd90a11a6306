#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "model/host_array.h"
#include "reference/parallel.h"
#include "support/hash.h"
#include "support/serializable.h"

namespace clgauge {

enum class Role {
  kInput,    // filled once
  kInOut,    // filled, and restored outside the timer before each iteration
  kOutput,   // poisoned, so that an element which nothing writes fails its check
  kScratch,  // poisoned too, but never downloaded
};

// An image's shape. The codes are OpenCL's cl_channel_order and cl_channel_type.
struct ImageShape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  std::size_t depth = 0;   // of a 3-D image
  std::size_t layers = 0;  // of an array of 2-D images

  std::size_t slices() const { return std::max<std::size_t>({depth, layers, 1}); }
  CLGAUGE_SERIALIZABLE(width, height, channel_order, channel_type, depth, layers)
};

// Makes a buffer a part of an earlier one, whose contents it shares.
struct BufferView {
  std::string parent;
  std::size_t byte_offset = 0;
  CLGAUGE_SERIALIZABLE(parent, byte_offset)
};

// Describes a buffer, and allocates nothing: the harness first checks that the case fits in memory.
struct Buffer {
  using Fill = std::function<void(const HostArray& contents)>;

  std::string name;
  Role role = Role::kInput;
  std::size_t element_bytes = 0;
  std::size_t count = 0;
  Fill fill;  // for kInput and kInOut; buffers are filled in the order of their list
  std::optional<ImageShape> image;
  std::optional<BufferView> view;

  std::size_t bytes() const { return element_bytes * count; }
};

// The i-th word of a seeded random stream (SplitMix64). It has no state, so threads can share a stream.
constexpr std::uint64_t RandomBits(std::uint64_t seed, std::uint64_t i) {
  std::uint64_t bits = seed + (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// In [0, 1).
constexpr double UnitInterval(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
}

// A generator turns an element's index and its random bits into its value.
// This one is uniform in [low, high).
template <typename T>
auto Uniform(T low, T high) {
  T last = high - 1;
  if constexpr (std::floating_point<T>) last = std::nextafter(high, low);
  const double width = static_cast<double>(high) - static_cast<double>(low);
  return [=](std::size_t /*index*/, std::uint64_t bits) {
    return std::min(static_cast<T>(low + static_cast<T>(width * UnitInterval(bits))), last);
  };
}

// The random stream is seeded by the buffer's name.
template <typename T, typename Generator>
Buffer Input(const std::string& name, std::size_t count, Generator generator) {
  const auto fill = [generator, seed = Hash(name)](const HostArray& contents) {
    const std::span<T> values = contents.As<T>();
    reference::ForRanges(values.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) values[i] = static_cast<T>(generator(i, RandomBits(seed, i)));
    });
  };
  return {.name = name, .role = Role::kInput, .element_bytes = sizeof(T), .count = count, .fill = fill};
}

template <typename T, typename Generator>
Buffer InOut(const std::string& name, std::size_t count, Generator generator) {
  Buffer buffer = Input<T>(name, count, generator);
  buffer.role = Role::kInOut;
  return buffer;
}

template <typename T>
Buffer Output(const std::string& name, std::size_t count) {
  return {.name = name, .role = Role::kOutput, .element_bytes = sizeof(T), .count = count};
}

template <typename T>
Buffer Scratch(const std::string& name, std::size_t count) {
  return {.name = name, .role = Role::kScratch, .element_bytes = sizeof(T), .count = count};
}

}  // namespace clgauge
