#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/serializable.h"

namespace clgauge {

enum class DeviceType { kCpu, kGpu, kOther };

// What a device says of itself. Plain data, so that a family can choose its shapes without OpenCL.
struct Device {
  std::string platform;
  std::string name;
  std::string board;  // AMD names a device by its instruction set, and the card here
  std::string driver;
  std::string extensions;
  std::string features;  // the optional ones of OpenCL C 3.0, between spaces
  DeviceType type = DeviceType::kOther;
  bool is_simulator = false;    // such as Oclgrind: thousands of times slower, and checks every access itself
  int opencl_version = 120;     // the lower of its interface's and its language's
  int interface_version = 120;  // a kernel sees it as __OPENCL_VERSION__
  // Of OpenCL C, without -cl-std. The standard says 1.2, and only a build shows if the driver takes another.
  int default_language = 120;
  bool is_embedded = false;  // the embedded profile allows larger errors
  // 64-bit integers, rounding to nearest, and NaN, which the embedded profile may lack.
  bool has_full_arithmetic = true;
  bool has_fp64 = false;
  bool has_images = false;
  bool shares_host_memory = false;
  std::size_t compute_units = 1;
  std::size_t max_group_size = 1;
  std::size_t float_vector_width = 1;  // the native one
  std::size_t warp_lanes = 32;         // the work-items that run in step; 32 where the device does not tell
  std::size_t segment_bytes = 64;      // the least that is fetched from global memory
  std::size_t local_memory_bytes = 0;
  std::size_t global_memory_bytes = 0;
  std::size_t max_buffer_bytes = 0;
  std::size_t cache_bytes = 0;        // as reported, which on GPUs can be far below the truth
  std::size_t buffer_alignment = 1;   // in bytes
  int nvidia_compute_capability = 0;  // 90 for 9.0; 0 without cl_nv_device_attribute_query

  bool is_cpu() const { return type == DeviceType::kCpu; }
  bool Has(std::string_view extension) const;
  CLGAUGE_SERIALIZABLE(platform, name, board, driver, extensions, type, is_simulator, opencl_version,
                       is_embedded, has_full_arithmetic, has_fp64, has_images, shares_host_memory,
                       compute_units, max_group_size, float_vector_width, local_memory_bytes,
                       global_memory_bytes, max_buffer_bytes, cache_bytes, buffer_alignment,
                       nvidia_compute_capability, features, interface_version, default_language, warp_lanes,
                       segment_bytes)
};

// How many parts of a GPU run whole groups. Intel counts each execution unit as a compute unit, although
// eight or more of them share a group.
std::size_t Multiprocessors(const Device& device);

// "cpu", "gpu" or "other"
std::string_view ToString(DeviceType type);

}  // namespace clgauge
