#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <random>
#include <span>

#include <hwy/aligned_allocator.h>

namespace clgauge::reference {

// An array of floats on a cache line's boundary, as the baselines need.
class AlignedFloats {
 public:
  // Of NaN, so that an element which nothing writes fails any comparison.
  explicit AlignedFloats(std::size_t count) : data_(hwy::AllocateAligned<float>(count)), count_(count) {
    std::fill_n(data_.get(), count, std::numeric_limits<float>::quiet_NaN());
  }

  // Random, and the same for the same arguments.
  AlignedFloats(std::size_t count, float low, float high) : AlignedFloats(count) {
    std::minstd_rand engine(count + static_cast<std::size_t>(high));
    std::generate_n(data_.get(), count, [&] { return std::uniform_real_distribution(low, high)(engine); });
  }

  std::span<float> span() const { return {data_.get(), count_}; }
  float& operator[](std::size_t i) const { return data_[i]; }

 private:
  hwy::AlignedFreeUniquePtr<float[]> data_;
  std::size_t count_;
};

}  // namespace clgauge::reference
