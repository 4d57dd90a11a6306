#include "layer/profile/contents.h"

#include <algorithm>
#include <string>
#include <utility>

#include <sys/uio.h>
#include <unistd.h>

#include "layer/hash.h"
#include "layer/profile/call.h"

namespace clgauge::layer {
namespace {

constexpr std::size_t kSampledPieces = 8;
constexpr std::size_t kSampleBytes = 4096;
constexpr std::size_t kBlockBytes = 128 << 10;    // stays in the cache
constexpr std::uint32_t kDownloadsPerReturn = 4;  // not every download comes back

iovec PieceOf(Bytes data) { return {const_cast<std::byte*>(data.data()), data.size()}; }

// The memory may be a device's, or freed by now. This call then fails, where a plain read would fault.
bool CopyOut(std::span<const iovec> pieces, std::span<char> copy) {
  const iovec into{copy.data(), copy.size()};
  return process_vm_readv(getpid(), &into, 1, pieces.data(), pieces.size(), 0) ==
         static_cast<ssize_t>(copy.size());
}

std::optional<std::uint64_t> HashOfSample(std::uint8_t device, Bytes data) {
  constexpr std::size_t kPieceBytes = kSampleBytes / kSampledPieces;
  std::array<iovec, kSampledPieces> pieces{PieceOf(data)};
  const std::size_t count = data.size() <= kSampleBytes ? 1 : kSampledPieces;
  for (std::size_t i = 0; count > 1 && i < count; ++i)
    pieces[i] = PieceOf(data.subspan((data.size() - kPieceBytes) * i / (count - 1), kPieceBytes));
  std::array<char, kSampleBytes> sample;
  const std::size_t bytes = std::min(data.size(), kSampleBytes);
  if (!CopyOut({pieces.data(), count}, {sample.data(), bytes})) return std::nullopt;
  return HashOf({sample.data(), bytes}, data.size() << 8 | device);
}

std::optional<std::uint64_t> HashOfWhole(Bytes data) {
  const Call call(Operation::kProfiler);
  std::string block;
  std::uint64_t hash = 0;
  for (; !data.empty(); data = data.subspan(block.size())) {
    block.resize(std::min(data.size(), kBlockBytes));
    const iovec piece = PieceOf(data.first(block.size()));
    if (!CopyOut({&piece, 1}, block)) return std::nullopt;
    hash = Mix(HashOf(block), hash);
  }
  return hash;
}

}  // namespace

void Contents::Backoff::Note(bool has_matched) {
  constexpr std::uint32_t kMostMisses = 9;
  misses = has_matched ? 0 : std::min(misses + 1, kMostMisses);
  to_skip = misses < 3 ? 0 : 1U << misses;
}

Contents::Past Contents::NoteUpload(std::uint8_t device, Bytes data) {
  const std::optional<std::uint64_t> sample = HashOfSample(device, data);
  if (!sample) return Past::kNew;
  const std::lock_guard lock(mutex_);
  Sighting& sighting = SlotOf(*sample);
  if (sighting.sample != *sample) {
    sighting = {.sample = *sample};
    return Past::kNew;
  }
  const bool was_download = std::exchange(sighting.is_download, false);
  const Past past = was_download ? Past::kDownloaded : Past::kUploaded;
  if (data.size() <= kSampleBytes) return past;

  RoundTrips& round_trips = round_trips_[Magnitude(data.size())];
  Backoff& backoff = was_download ? round_trips.backoff : sighting.backoff;
  const std::optional<std::uint64_t> earlier = std::exchange(sighting.whole, std::nullopt);
  if (backoff.Skips()) return Past::kNew;
  if (was_download) round_trips.hashes_wanted = kDownloadsPerReturn;
  sighting.whole = HashOfWhole(data);
  if (!earlier) return Past::kNew;
  backoff.Note(earlier == sighting.whole);
  return earlier == sighting.whole ? past : Past::kNew;
}

void Contents::NoteDownload(std::uint8_t device, Bytes data) {
  const std::optional<std::uint64_t> sample = HashOfSample(device, data);
  if (!sample) return;
  const std::lock_guard lock(mutex_);
  Sighting& sighting = SlotOf(*sample) = {.sample = *sample, .is_download = true};
  std::uint32_t& wanted = round_trips_[Magnitude(data.size())].hashes_wanted;
  if (data.size() <= kSampleBytes || wanted == 0) return;
  --wanted;
  sighting.whole = HashOfWhole(data);
}

}  // namespace clgauge::layer
