#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "profile/layer/log_format.h"

// What the layer leaves of a captured launch: a folder with the files named here.
namespace clgauge::profile {

inline constexpr std::size_t kMostBytesOfLaunch = 1'000'000'000;   // of its buffers and images
inline constexpr std::size_t kMostBytesOfProcess = 8'000'000'000;  // of those of all its launches

enum class Obstacle : std::uint8_t {
  kNone,
  kNoSource,
  kSharedVirtualMemory,
  kUnsupportedArgument,  // a pipe, an image of other than two dimensions, or what an extension has set
  kTooLarge,
  kUserEvents,  // waiting for the launch could have deadlocked the program
  kNotRead,
  kNotWritten,
};

// A stretch of a buffer that one or more arguments cover, or an image.
struct MemoryRecord {
  std::size_t bytes = 0;
  std::size_t width = 0;  // 0 for a buffer
  std::size_t height = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  Flag has_changed = 0;
};

struct ArgumentRecord {
  enum class Kind : std::uint8_t { kValue, kSizeAlone, kMemory, kSampler };

  Kind kind = Kind::kValue;
  std::size_t bytes = 0;
  std::size_t memory = 0;
  std::size_t offset = 0;  // in that memory, or in the file of values
  Flag is_normalized = 0;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

struct LaunchSizes {
  std::uint32_t dimensions = 0;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};  // zeros: the driver chooses
  std::array<std::size_t, 3> offset{};
  std::size_t work_items = 0;
};

struct LaunchRecord {
  static constexpr std::size_t kMostArguments = 256;

  KernelName kernel;
  std::uint64_t program = 0;  // as in its Tally
  Obstacle obstacle = Obstacle::kNone;
  LaunchSizes sizes;
  std::size_t argument_count = 0;
  std::size_t memory_count = 0;
  std::array<ArgumentRecord, kMostArguments> arguments;
  std::array<MemoryRecord, kMostArguments> memories;
};

inline constexpr const char* kLaunchFile = "launch";  // a LaunchRecord, written last
inline constexpr const char* kValuesFile = "values";
// Texts with a null between them: the source, the options, the build's current folder, and then the name
// and the text of each header that was given to clCompileProgram.
inline constexpr const char* kRecipeFile = "recipe";

inline std::string FileBefore(std::size_t memory) { return "before-" + std::to_string(memory); }
inline std::string FileAfter(std::size_t memory) { return "after-" + std::to_string(memory); }  // if changed

}  // namespace clgauge::profile
