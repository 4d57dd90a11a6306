#pragma once

#include <array>
#include <string_view>

// The keys that clgauge reads and writes in a result file. docs/results.md gives their meanings.
namespace clgauge::results {

inline constexpr std::string_view kFormatVersion = "1";

// Set in a run's environment to spare it the ceilings, where only its times will be read.
inline constexpr const char* kNoCeilingsVariable = "CLGAUGE_NO_CEILINGS";

namespace context_key {
inline constexpr std::string_view kVersion = "clgauge_version";
inline constexpr std::string_view kFormat = "clgauge_format";
inline constexpr std::string_view kDate = "date";
inline constexpr std::string_view kCpuCount = "num_cpus";
inline constexpr std::string_view kCpuModel = "cpu_model";
inline constexpr std::string_view kCpuCaches = "cpu_caches";  // made by the reader, from "caches"
inline constexpr std::string_view kPlatform = "cl_platform";
inline constexpr std::string_view kDevice = "cl_device";
inline constexpr std::string_view kDeviceType = "cl_device_type";
inline constexpr std::string_view kBoard = "cl_board";
inline constexpr std::string_view kMemoryBytes = "cl_memory_bytes";
inline constexpr std::string_view kDriver = "cl_driver";
inline constexpr std::string_view kComputeUnits = "cl_compute_units";
inline constexpr std::string_view kCommit = "git_commit";
inline constexpr std::string_view kDirty = "git_dirty";        // a boolean
inline constexpr std::string_view kIncomplete = "incomplete";  // present until the run has ended
inline constexpr std::string_view kDoubts = "doubts";          // why the timings may be off
// Followed by a ceiling's name: {device, host}_{read, write, copy, triad} in B/s, or _{f32, f64} in FLOP/s.
inline constexpr std::string_view kCeilingPrefix = "ceiling_";
}  // namespace context_key

namespace row_key {
inline constexpr std::string_view kIterations = "iterations";
inline constexpr std::string_view kProcess = "process";  // from 0, in a file that holds several
inline constexpr std::string_view kLabel = "label";
inline constexpr std::string_view kVerified = "verified";
inline constexpr std::string_view kClock = "clock";  // "device" or "wall"
inline constexpr std::string_view kWallSeconds = "wall_seconds";
inline constexpr std::string_view kSpread = "spread";  // the iterations' interquartile range over their time
inline constexpr std::string_view kBusyCores = "busy_cores";
inline constexpr std::string_view kBytesPerSecond = "bytes_per_second";
inline constexpr std::string_view kFlopsPerSecond = "flops_per_second";
inline constexpr std::string_view kItemsPerSecond = "items_per_second";
inline constexpr std::string_view kRate = "rate";  // which of those three keys says most about the row
inline constexpr std::string_view kCeilingFraction = "ceiling_fraction";
inline constexpr std::string_view kSpeedup = "speedup_vs_tbb";
inline constexpr std::string_view kMemoryCeiling = "memory_ceiling";  // a ceiling's name, as "device_copy"
inline constexpr std::string_view kMemoryBytes = "memory_bytes";      // the traffic held against it
inline constexpr std::string_view kArithmeticCeiling = "arithmetic_ceiling";
inline constexpr std::string_view kMeasuresCeiling = "measures_ceiling";
inline constexpr std::string_view kSourceHash = "source_hash";
inline constexpr std::string_view kBuildOptions = "build_options";
inline constexpr std::string_view kGlobalSize = "global_size";  // of the largest launch, as "4096x4096"
inline constexpr std::string_view kLocalSize = "local_size";
// The phases of one whole use, in order. Their keys are "<phase>_seconds".
inline constexpr std::array<std::string_view, 6> kPhases{"context", "build",  "allocation",
                                                         "upload",  "kernel", "download"};
}  // namespace row_key

}  // namespace clgauge::results
