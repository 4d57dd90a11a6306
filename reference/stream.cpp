#include "reference/stream.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "reference/parallel.h"

#ifndef HWY_TARGET_INCLUDE  // the first reading
namespace clgauge::reference::stream {
namespace {

// An array is cut into equal parts that a thread walks side by side, because a core's prefetcher fetches
// further ahead with several streams. They are whole cache lines, which leaves a few elements over.
constexpr std::size_t kParts = 4;
constexpr std::size_t kLine = 16;
constexpr std::size_t kGrain = 64 * kLine;

constexpr std::size_t PartSize(std::size_t n) { return n / (kParts * kLine) * kLine; }

}  // namespace
}  // namespace clgauge::reference::stream
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/stream.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "reference/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace clgauge::reference::stream::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vectors::HWY_NAMESPACE::All;
using vectors::HWY_NAMESPACE::Floats;
using vectors::HWY_NAMESPACE::kFloats;
using vectors::HWY_NAMESPACE::kLanes;
using vectors::HWY_NAMESPACE::Store;

constexpr hn::ScalableTag<std::uint32_t> kWords;

// Stores `vector_at(i)` for elements `begin` to `end` of each part.
template <typename VectorAt>
HWY_INLINE void FillParts(float* out, std::size_t part_size, std::size_t begin, std::size_t end,
                          Stores stores, VectorAt vector_at) {
  for (std::size_t line = begin; line < end; line += kLine) {
    // All loads come before the stores, as kernels/stream.cl explains.
    constexpr std::size_t kVectors = kParts * kLine / kLanes;
    const auto place = [=](std::size_t k) {
      return k * kLanes / kLine * part_size + line + k * kLanes % kLine;
    };
    std::array<Floats, kVectors> values;
    HWY_UNROLL(16)
    for (std::size_t k = 0; k < kVectors; ++k) values[k] = vector_at(place(k));
    HWY_UNROLL(16)
    for (std::size_t k = 0; k < kVectors; ++k) Store(values[k], out + place(k), stores);
  }
  hwy::FlushStream();
}

// Adds up `count` elements of each part from `begin`, going round as often as that takes.
std::uint32_t SumParts(const std::uint32_t* in, std::size_t part_size, std::size_t begin, std::size_t count) {
  std::array<hn::Vec<decltype(kWords)>, kParts> sums;
  sums.fill(hn::Zero(kWords));
  for (; count > 0; begin = 0) {
    const std::size_t end = std::min(part_size, begin + count);
    for (std::size_t i = begin; i < end; i += kLanes) {
      for (std::size_t part = 0; part < kParts; ++part)
        sums[part] += hn::Load(kWords, in + part * part_size + i);
    }
    count -= end - begin;
  }
  for (std::size_t part = 1; part < kParts; ++part) sums[0] += sums[part];
  return hn::GetLane(hn::SumOfLanes(kWords, sums[0]));
}

void WriteParts(std::uint32_t* out, std::size_t part_size, std::size_t begin, std::size_t end,
                Stores stores) {
  FillParts(reinterpret_cast<float*>(out), part_size, begin, end, stores, [](std::size_t i) HWY_ATTR {
    const auto index = hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, static_cast<std::uint32_t>(i)));
    return hn::BitCast(kFloats, hn::Xor(hn::Mul(index, hn::Set(kWords, kScrambleFactor)),
                                        hn::ShiftLeft<kScrambleShift>(index)));
  });
}

void CopyParts(const float* in, float* out, std::size_t part_size, std::size_t begin, std::size_t end,
               Stores stores) {
  FillParts(out, part_size, begin, end, stores,
            [in](std::size_t i) HWY_ATTR { return hn::Load(kFloats, in + i); });
}

void TriadParts(const float* b, const float* c, float scale, float* a, std::size_t part_size,
                std::size_t begin, std::size_t end, Stores stores) {
  FillParts(a, part_size, begin, end, stores, [=](std::size_t i) HWY_ATTR {
    return hn::MulAdd(All(scale), hn::Load(kFloats, c + i), hn::Load(kFloats, b + i));
  });
}

}  // namespace
}  // namespace clgauge::reference::stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clgauge::reference::stream {

HWY_EXPORT(SumParts);
HWY_EXPORT(WriteParts);
HWY_EXPORT(CopyParts);
HWY_EXPORT(TriadParts);

std::uint32_t TbbRead(std::span<const std::uint32_t> in, std::size_t passes) {
  const std::size_t part_size = PartSize(in.size());
  const auto leftovers = in.subspan(kParts * part_size);
  std::atomic<std::uint32_t> total =
      std::reduce(leftovers.begin(), leftovers.end()) * static_cast<std::uint32_t>(passes);
  ForEvenShares(part_size * passes, kGrain, [&](std::size_t begin, std::size_t end) {
    total += HWY_DYNAMIC_DISPATCH(SumParts)(in.data(), part_size, begin % part_size, end - begin);
  });
  return total;
}

void TbbWrite(std::span<std::uint32_t> out, Stores stores) {
  const std::size_t part_size = PartSize(out.size());
  ForEvenShares(part_size, kGrain, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(WriteParts)(out.data(), part_size, begin, end, stores);
  });
  for (std::size_t i = kParts * part_size; i < out.size(); ++i)
    out[i] = Scramble(static_cast<std::uint32_t>(i));
}

void TbbCopy(std::span<const float> in, std::span<float> out, Stores stores) {
  const std::size_t part_size = PartSize(out.size());
  ForEvenShares(part_size, kGrain, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(CopyParts)
    (in.data(), out.data(), part_size, begin, end, stores);
  });
  for (std::size_t i = kParts * part_size; i < out.size(); ++i) out[i] = in[i];
}

void TbbTriad(std::span<const float> b, std::span<const float> c, float scale, std::span<float> a,
              Stores stores) {
  const std::size_t part_size = PartSize(a.size());
  ForEvenShares(part_size, kGrain, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(TriadParts)
    (b.data(), c.data(), scale, a.data(), part_size, begin, end, stores);
  });
  for (std::size_t i = kParts * part_size; i < a.size(); ++i) a[i] = b[i] + scale * c[i];
}

}  // namespace clgauge::reference::stream
#endif
