#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "layer/capture/snapshot.h"

namespace clgauge::layer {

// The launches of one kernel on one device: what varies among them, how long they take, and which are saved.
// A launch must be chosen before its time is known. So this saves the first, the second, the fourth and so
// on; any with twice the work-items of those before; and the next one like a launch that took twice as long
// as all that are saved. It keeps those whose times differ.
class Launches {
 public:
  // What to do with one launch.
  struct Ticket {
    std::uint64_t signature = 0;
    bool is_wanted = false;
    bool is_first = false;  // none has been saved
  };

  Launches(const Kernel& kernel, cl_device_id device);

  Ticket Note(const Launch& launch, const KernelObject& object);
  void NoteDuration(const Ticket& ticket, Nanoseconds duration);
  void NoteObstacle(Obstacle obstacle);

  // For a launch that the driver has refused.
  void TryAgain();

  // `duration` is 0 if it is not known yet. Returns the launch's number among the saved ones, if it is kept.
  std::optional<std::size_t> Keep(Snapshot& snapshot, const Ticket& ticket, std::size_t work_items,
                                  Nanoseconds duration);
  void SetSavedDuration(std::size_t number, Nanoseconds duration);

 private:
  struct Saved {
    std::uint64_t signature = 0;
    std::size_t work_items = 0;
  };

  std::uint64_t NoteSettings(const Launch& launch, const KernelObject& object);

  std::mutex mutex_;
  std::string folder_;
  LaunchStatistics* statistics_;
  std::vector<Saved> saved_;
  std::size_t attempts_ = 0;
  std::size_t most_work_items_ = 0;  // of those
  std::optional<std::uint64_t> wanted_signature_;
};

inline std::size_t WorkItemsOf(const contract::NdRange& range) {
  std::size_t count = 1;
  for (std::size_t i = 0; i < range.dimensions; ++i) count *= range.global[i];
  return count;
}

}  // namespace clgauge::layer
