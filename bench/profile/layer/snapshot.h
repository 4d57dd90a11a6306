#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/layer/capture_format.h"
#include "profile/layer/state.h"

namespace clgauge::profile::layer {

// What the program has set as one argument.
struct Argument {
  enum class Kind { kUnknown, kValue, kSizeAlone, kMemory, kSampler, kSharedVirtualMemory };

  Kind kind = Kind::kUnknown;
  std::size_t bytes = 0;
  std::string value;
  void* handle = nullptr;  // of the memory or the sampler
};

// Saves one launch in a folder of its own: its inputs before it runs, and its outputs after. After an
// obstacle, the members that save do nothing more than note it.
class Snapshot {
 public:
  Snapshot(cl_command_queue queue, const Kernel& kernel, const LaunchSizes& sizes);

  void Refuse(Obstacle obstacle);
  bool is_refused() const { return launch_.obstacle != Obstacle::kNone; }

  void SaveRecipe(const Recipe& recipe);
  void SaveArguments(const std::vector<Argument>& arguments);
  std::size_t bytes() const;  // of the memory that the arguments cover

  // Both wait for the queue.
  void SaveInputs();
  void SaveOutputs();

  void Complete();
  void Discard();

 private:
  struct Region {
    cl_mem memory = nullptr;
    std::size_t offset = 0;
    std::uint64_t hash = 0;
  };

  void AddImage(cl_mem image, ArgumentRecord& argument);
  void AddBuffers(const std::vector<Argument>& arguments, const std::vector<std::size_t>& indices);
  std::optional<std::uint64_t> SaveIfChanged(std::size_t memory, const std::string& file,
                                             std::optional<std::uint64_t> old_hash);
  void Write(const std::string& file, Bytes contents);

  cl_command_queue queue_;
  LaunchRecord launch_;
  std::vector<Region> regions_;  // one for each of the launch's memories
  std::string folder_;
  std::vector<std::string> files_;
};

}  // namespace clgauge::profile::layer
