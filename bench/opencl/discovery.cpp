#include "opencl/discovery.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>

#include "opencl/api.h"
#include "opencl/missing_drivers.h"
#include "support/errors.h"
#include "support/text.h"

namespace clgauge::opencl {
namespace {

constexpr const char* kRusticlAdvice =
    " It offers only those that RUSTICL_ENABLE names: set that to radeonsi (AMD), iris (Intel) or llvmpipe "
    "(the CPU).";

std::string Clean(const std::string& text) { return Trim(OneLine(text)); }

// 120, from "OpenCL 1.2 ..." or "OpenCL C 1.2 ...".
int VersionIn(const std::string& text) {
  int major = 0;
  int minor = 0;
  std::sscanf(text.c_str(), "%*[^0-9]%d.%d", &major, &minor);
  return 100 * major + 10 * minor;
}

// The headers are set to OpenCL 1.2, so they lack this query of 3.0.
std::string FeaturesOf(const cl::Device& device) {
  constexpr cl_device_info kFeatures = 0x106F;
  struct NameAndVersion {
    cl_uint version;
    std::array<char, 64> name;
  };
  std::size_t bytes = 0;
  if (clGetDeviceInfo(device(), kFeatures, 0, nullptr, &bytes) != CL_SUCCESS) return "";
  std::vector<NameAndVersion> features(bytes / sizeof(NameAndVersion));
  clGetDeviceInfo(device(), kFeatures, features.size() * sizeof(NameAndVersion), features.data(), nullptr);
  std::string names;
  for (const auto& [version, name] : features)
    names += std::string(name.begin(), std::ranges::find(name, '\0')) + ' ';
  return Trim(names);
}

void DescribeWarps(const cl::Device& device, Device& facts) {
  constexpr cl_device_info kPreferredGroupMultiple = 0x1067;  // of OpenCL 3.0
  constexpr std::size_t kWidestWarp = 64;
  constexpr std::size_t kNvidiaSector = 32;  // it reports its lines, and fetches quarters of them
  std::size_t lanes = 0;
  std::size_t segment = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>();
  if (facts.Has("cl_nv_device_attribute_query")) {
    lanes = device.getInfo<CL_DEVICE_WARP_SIZE_NV>();
    segment = kNvidiaSector;
  } else if (facts.type == DeviceType::kGpu && facts.Has("cl_amd_device_attribute_query")) {
    lanes = device.getInfo<CL_DEVICE_WAVEFRONT_WIDTH_AMD>();
  } else if (facts.type == DeviceType::kGpu) {
    clGetDeviceInfo(device(), kPreferredGroupMultiple, sizeof lanes, &lanes, nullptr);
  }
  if (lanes > 1 && lanes <= kWidestWarp) facts.warp_lanes = lanes;
  if (std::has_single_bit(segment)) facts.segment_bytes = segment;
}

Device Describe(const cl::Device& device, const std::string& platform) {
  Device facts{
      .platform = platform,
      .name = Clean(device.getInfo<CL_DEVICE_NAME>()),
      .driver = Clean(device.getInfo<CL_DRIVER_VERSION>()),
      .extensions = device.getInfo<CL_DEVICE_EXTENSIONS>(),
      .has_images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE,
      .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE,
      .compute_units = std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
      .float_vector_width = std::max(1U, device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()),
      .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .global_memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
      .buffer_alignment = std::max(1U, device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8),
  };
  if (facts.Has("cl_amd_device_attribute_query"))
    facts.board = Clean(device.getInfo<CL_DEVICE_BOARD_NAME_AMD>());
  facts.features = FeaturesOf(device);
  facts.interface_version = VersionIn(device.getInfo<CL_DEVICE_VERSION>());
  facts.opencl_version =
      std::min(facts.interface_version, VersionIn(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>()));
  facts.is_embedded = device.getInfo<CL_DEVICE_PROFILE>() == "EMBEDDED_PROFILE";
  constexpr cl_device_fp_config kFullFloats = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  facts.has_full_arithmetic =
      !facts.is_embedded || (facts.Has("cles_khr_int64") &&
                             (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & kFullFloats) == kFullFloats);
  facts.has_fp64 = facts.Has("cl_khr_fp64");
  // Only a simulator claims to be several kinds of device at once.
  const cl_device_type kinds = device.getInfo<CL_DEVICE_TYPE>() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
  facts.is_simulator = std::popcount(kinds) > 1;
  if (kinds == CL_DEVICE_TYPE_CPU) facts.type = DeviceType::kCpu;
  if (kinds == CL_DEVICE_TYPE_GPU) facts.type = DeviceType::kGpu;
  facts.shares_host_memory = facts.shares_host_memory || facts.is_cpu();
  if (facts.Has("cl_nv_device_attribute_query")) {
    facts.nvidia_compute_capability =
        static_cast<int>(10 * device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                         device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
  }
  DescribeWarps(device, facts);
  return facts;
}

void AddPlatform(const cl::Platform& platform, Inventory& inventory) {
  std::string name = "without a name";
  try {
    name = Clean(platform.getInfo<CL_PLATFORM_NAME>());
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) inventory.devices.push_back({device(), Describe(device, name)});
    if (devices.empty())
      inventory.notes.push_back(fmt::format("The platform {} has no devices.{}", name,
                                            Lowercase(name) == "rusticl" ? kRusticlAdvice : ""));
  } catch (const cl::Error& error) {
    inventory.notes.push_back(fmt::format("The platform {} is unusable: {}.", name, opencl::Describe(error)));
  }
}

template <typename Predicate>
std::vector<std::size_t> IndicesWhere(const Inventory& inventory, Predicate holds) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    if (holds(i, inventory.devices[i].facts)) indices.push_back(i);
  }
  return indices;
}

std::vector<std::size_t> Candidates(const Inventory& inventory, const std::string& selector) {
  if (selector.empty()) {
    for (const std::string type : {"gpu", "cpu", "other"}) {
      if (auto found = Candidates(inventory, type); !found.empty()) return found;
    }
    return {};
  }
  if (selector == "gpu" || selector == "cpu" || selector == "other") {
    auto found = IndicesWhere(inventory, [&](std::size_t, const Device& device) {
      return ToString(device.type) == selector && !device.is_simulator;
    });
    found.resize(std::min<std::size_t>(found.size(), 1));
    return found;
  }
  // A short number is an index; a longer one, such as 4090, is part of a name.
  const bool is_index = selector.size() <= 2 && selector.find_first_not_of("0123456789") == std::string::npos;
  return IndicesWhere(inventory, [&](std::size_t index, const Device& device) {
    if (is_index) return index == std::stoul(selector);
    return Lowercase(device.name + '\n' + device.platform).find(selector) != std::string::npos;
  });
}

}  // namespace

Inventory FindDevices() {
  std::vector<cl::Platform> platforms;
  Inventory inventory;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) inventory.notes.push_back(opencl::Describe(error) + '.');
  }
  for (const cl::Platform& platform : platforms) AddPlatform(platform, inventory);
  return inventory;
}

std::size_t ChooseDevice(const Inventory& inventory, std::string_view selector) {
  if (inventory.devices.empty()) {
    std::vector<std::string> causes = FindMissingDrivers();
    causes.insert(causes.end(), inventory.notes.begin(), inventory.notes.end());
    throw UsageError("no OpenCL device was found.\n{}", Join(causes, "\n"));
  }
  const std::vector<std::size_t> candidates = Candidates(inventory, Lowercase(selector));
  if (candidates.size() == 1) return candidates[0];

  std::string list;
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    const Device& device = inventory.devices[i].facts;
    list += fmt::format("\n  {}  {} ({})", i, device.name, device.platform);
  }
  if (selector.empty()) throw UsageError("a simulator is used only when --device names it:{}", list);
  throw UsageError("--device '{}' matches {} of these:{}", selector,
                   candidates.empty() ? "none" : "more than one", list);
}

}  // namespace clgauge::opencl
