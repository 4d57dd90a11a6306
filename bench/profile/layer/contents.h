#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

namespace clgauge::profile::layer {

using Bytes = std::span<const std::byte>;

// Recognises data that has crossed between the host and a device before. Hashing every transfer would cost
// as much as the transfer, so a sample of each is hashed. When samples match, an audit hashes all of the
// data, now and then, and the last audit's verdict stands for the matches that follow.
class Contents {
 public:
  enum class Past { kNew, kUploaded, kDownloaded };

  Past NoteUpload(std::uint8_t device, Bytes data);
  void NoteDownload(std::uint8_t device, Bytes data);

 private:
  struct Audit {
    std::uint32_t matches = 0;
    std::uint32_t hashes_wanted = 0;  // of whole transfers, to hold later ones against
    bool holds = false;
  };

  struct Sighting {
    std::uint64_t sample = 0;
    std::optional<std::uint64_t> whole;
    bool is_download = false;
    Audit audit;
  };

  Sighting& SlotOf(std::uint64_t sample) { return sightings_[sample % sightings_.size()]; }

  std::mutex mutex_;
  std::array<Sighting, 4096> sightings_;
  Audit round_trips_;  // shared, since their data is new each time
};

}  // namespace clgauge::profile::layer
