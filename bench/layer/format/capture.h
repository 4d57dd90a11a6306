#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "layer/format/basics.h"
#include "layer/format/recipe.h"
#include "support/serializable.h"

// What the layer leaves under --capture. For each process, kernel, program and device there is a folder:
//   kernel        a KernelRecord
//   statistics    LaunchStatistics, mapped
//   N/launch      the LaunchRecord of the N-th saved launch, written last
//   N/before-M    the contents of its M-th memory; and N/after-M, if the launch changed them
namespace clgauge::layer {

inline constexpr const char* kKernelFile = "kernel";
inline constexpr const char* kStatisticsFile = "statistics";
inline constexpr const char* kLaunchFile = "launch";

inline std::string FileBefore(std::size_t memory) { return "before-" + std::to_string(memory); }
inline std::string FileAfter(std::size_t memory) { return "after-" + std::to_string(memory); }

inline constexpr std::size_t kMostBytesOfLaunch = 1'000'000'000;   // of its buffers and images
inline constexpr std::size_t kMostBytesOfProcess = 8'000'000'000;  // of those of all its launches

enum class Obstacle : std::uint8_t {
  kNone,
  kNoSource,
  kMixedOptions,
  kIndirectMemory,  // shared virtual memory that is no argument, or that clSVMAlloc has not made
  kUnsupportedArgument,
  kTooLarge,
  kNotRead,
  kNotWritten,
};

struct KernelRecord {
  std::string name;
  Recipe recipe;
  DeviceNames device;
  CLGAUGE_SERIALIZABLE(name, recipe, device)
};

// Of all the launches of a kernel, saved or not.
struct LaunchStatistics {
  static constexpr std::size_t kMostArguments = 256;
  static constexpr std::size_t kMostSaved = 12;
  static constexpr std::size_t kDurations = 80;

  // Durations are told apart by half an octave.
  static std::size_t ClassOf(Nanoseconds duration) {
    return static_cast<std::size_t>(std::fmin(2 * std::log2(std::fmax(duration, 1)), kDurations - 1));
  }
  static double MiddleOf(std::size_t duration_class) {
    return std::exp2((static_cast<double>(duration_class) + 0.5) / 2);
  }

  // An argument's value, a buffer's size, or one of the launch's sizes.
  struct Setting {
    std::uint64_t first = 0;  // a hash
    Flag has_varied = 0;
  };

  std::uint64_t launches = 0;
  Nanoseconds first_launch = 0;
  Obstacle obstacle = Obstacle::kNone;  // the last that kept a launch from being saved
  Setting global, local, offset;
  std::array<Setting, kMostArguments> arguments{};
  std::array<Nanoseconds, kDurations> time_by_duration{};
  std::array<Nanoseconds, kMostSaved> saved_durations{};  // 0 if it is not known
};

// A stretch of a buffer that one or more arguments cover, or an image.
struct MemoryRecord {
  std::size_t bytes = 0;
  std::size_t width = 0;  // 0 for a buffer
  std::size_t height = 0;
  std::size_t depth = 0;   // of a 3-D image
  std::size_t layers = 0;  // of an array of images
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  bool has_changed = false;
  CLGAUGE_SERIALIZABLE(bytes, width, height, depth, layers, channel_order, channel_type, has_changed)
};

struct ArgumentRecord {
  enum class Kind : std::uint8_t { kValue, kSizeAlone, kMemory, kSampler };

  Kind kind = Kind::kValue;
  std::size_t bytes = 0;
  std::string value;
  std::size_t memory = 0;
  std::size_t offset = 0;  // in that memory
  bool is_normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
  CLGAUGE_SERIALIZABLE(kind, bytes, value, memory, offset, is_normalized, addressing, filter)
};

struct LaunchRecord {
  std::uint64_t signature = 0;  // a hash of its settings
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;  // empty: the driver chooses
  std::vector<std::size_t> offset;
  std::vector<ArgumentRecord> arguments;
  std::vector<MemoryRecord> memories;
  CLGAUGE_SERIALIZABLE(signature, global, local, offset, arguments, memories)
};

}  // namespace clgauge::layer
