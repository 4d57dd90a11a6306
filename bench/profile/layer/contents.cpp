#include "profile/layer/contents.h"

#include <cstring>
#include <utility>

#include <xxhash.h>

#include "profile/layer/call.h"

namespace clgauge::profile::layer {
namespace {

constexpr std::size_t kSampledLines = 64;
constexpr std::size_t kLineBytes = 64;
constexpr std::size_t kSampleBytes = kSampledLines * kLineBytes;
constexpr std::uint32_t kMatchesPerAudit = 32;
constexpr std::uint32_t kHashesPerRoundTripAudit = 3;  // not every download comes back

std::uint64_t HashOfSample(std::uint8_t device, Bytes data) {
  const std::uint64_t seed = data.size() << 8 | device;
  if (data.size() <= kSampleBytes) return XXH3_64bits_withSeed(data.data(), data.size(), seed);
  std::array<std::byte, kSampleBytes> sample;
  for (std::size_t line = 0; line < kSampledLines; ++line) {
    const std::size_t offset = (data.size() - kLineBytes) * line / (kSampledLines - 1);
    std::memcpy(&sample[line * kLineBytes], &data[offset], kLineBytes);
  }
  return XXH3_64bits_withSeed(sample.data(), sample.size(), seed);
}

std::uint64_t HashOfWhole(Bytes data) {
  const Call call(Operation::kProfiler);
  return XXH3_64bits(data.data(), data.size());
}

bool TakeOne(std::uint32_t& count) { return count > 0 && count-- > 0; }

}  // namespace

Contents::Past Contents::NoteUpload(std::uint8_t device, Bytes data) {
  const std::uint64_t sample = HashOfSample(device, data);
  const std::lock_guard lock(mutex_);
  Sighting& sighting = SlotOf(sample);
  if (sighting.sample != sample) {
    sighting = {.sample = sample};
    return Past::kNew;
  }
  const bool was_download = std::exchange(sighting.is_download, false);
  const Past past = was_download ? Past::kDownloaded : Past::kUploaded;
  if (data.size() <= kSampleBytes) return past;

  Audit& audit = was_download ? round_trips_ : sighting.audit;
  if (sighting.whole) {
    audit.holds = *std::exchange(sighting.whole, std::nullopt) == HashOfWhole(data);
    audit.hashes_wanted = 0;
  }
  if (audit.matches++ % kMatchesPerAudit == 0)
    audit.hashes_wanted = was_download ? kHashesPerRoundTripAudit : 1;
  if (TakeOne(sighting.audit.hashes_wanted)) sighting.whole = HashOfWhole(data);
  return audit.holds ? past : Past::kNew;
}

void Contents::NoteDownload(std::uint8_t device, Bytes data) {
  const std::uint64_t sample = HashOfSample(device, data);
  const std::lock_guard lock(mutex_);
  Sighting& sighting = SlotOf(sample) = {.sample = sample, .is_download = true};
  if (data.size() > kSampleBytes && TakeOne(round_trips_.hashes_wanted)) sighting.whole = HashOfWhole(data);
}

}  // namespace clgauge::profile::layer
