#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>

#include "layer/driver.h"

namespace clgauge::layer {

// Recognises data that has crossed between the host and a device before. Hashing every transfer would cost
// as much as the transfer, so a sample of each is hashed, and all of it only where samples match. Only data
// that has been compared in full is recognised. The memory need not be readable.
class Contents {
 public:
  enum class Past { kNew, kUploaded, kDownloaded };

  Past NoteUpload(std::uint8_t device, Bytes data);
  void NoteDownload(std::uint8_t device, Bytes data);

 private:
  // Spares data whose samples match and whose wholes do not, for ever longer.
  struct Backoff {
    std::uint32_t misses = 0;
    std::uint32_t to_skip = 0;

    bool Skips() { return to_skip > 0 && to_skip-- > 0; }
    void Note(bool has_matched);
  };

  struct Sighting {
    std::uint64_t sample = 0;
    std::optional<std::uint64_t> whole;
    bool is_download = false;
    Backoff backoff;
  };

  // Their data is new each time, so downloads of about one size share this.
  struct RoundTrips {
    std::uint32_t hashes_wanted = 0;
    Backoff backoff;
  };

  Sighting& SlotOf(std::uint64_t sample) { return sightings_[sample % sightings_.size()]; }

  std::mutex mutex_;
  std::array<Sighting, 4096> sightings_;
  std::array<RoundTrips, 65> round_trips_;  // by magnitude
};

}  // namespace clgauge::layer
