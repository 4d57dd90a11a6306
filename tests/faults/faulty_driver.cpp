// Stands in front of the real OpenCL library, by LD_PRELOAD, and misbehaves as real drivers have.
// CLGAUGE_FAULT names the fault. CLGAUGE_FAULT_KERNEL names the kernel that it strikes, where it strikes one.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <thread>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

constexpr std::size_t kSmallGroup = 16;
constexpr cl_ulong kLittleLocalMemory = 1024;

std::string_view Setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool Has(std::string_view fault) { return Setting("CLGAUGE_FAULT") == fault; }

bool IsTarget(cl_kernel kernel) {
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return Setting("CLGAUGE_FAULT_KERNEL") == name.data();
}

cl_platform_id EmptyPlatform() {
  static char identity = 0;
  return reinterpret_cast<cl_platform_id>(&identity);
}

std::atomic<bool> target_has_run = false;

cl_int AnswerWith(const char* text, void* value, size_t* size) {
  if (size != nullptr) *size = std::strlen(text) + 1;
  if (value != nullptr) std::memcpy(value, text, std::strlen(text) + 1);
  return CL_SUCCESS;
}

// What the device says of itself in place of the truth, or null.
const char* FalseText(cl_device_info what) {
  constexpr cl_device_info kBoardNameAmd = 0x4038;
  if (Has("opencl_c_1_1") && what == CL_DEVICE_OPENCL_C_VERSION) return "OpenCL C 1.1 ";
  if (Has("embedded") && what == CL_DEVICE_PROFILE) return "EMBEDDED_PROFILE";
  if (!Has("amd")) return nullptr;
  if (what == CL_DEVICE_NAME) return "gfx1100";
  if (what == CL_DEVICE_EXTENSIONS) return "cl_amd_device_attribute_query";
  return what == kBoardNameAmd ? "Radeon RX 7900 XT" : nullptr;
}

// A GPU that takes this long for a launch.
std::chrono::duration<double> GpuDelay(cl_uint dimensions, const size_t* global) {
  static std::atomic<int> launches = 0;
  if (Has("gpu_wakes_slowly")) return std::chrono::milliseconds(launches++ < 8 ? 70 : 0);
  const std::chrono::duration<double> delay(
      1e-6 * static_cast<double>(std::reduce(global, global + dimensions, size_t{1}, std::multiplies())));
  if (!Has("slow_gpu")) return {};
  if (delay > std::chrono::milliseconds(640)) std::raise(SIGKILL);  // its watchdog
  return delay;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): OpenCL's names
extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (!Has("empty_platform")) return REAL(clGetPlatformIDs)(room, platforms, count);
  if (platforms != nullptr) *platforms++ = EmptyPlatform();
  const cl_int status = REAL(clGetPlatformIDs)(room > 0 ? room - 1 : 0, platforms, count);
  if (count != nullptr) ++*count;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  if (platform != EmptyPlatform()) return REAL(clGetPlatformInfo)(platform, what, room, value, size);
  return AnswerWith("rusticl", value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (platform == EmptyPlatform()) return CL_DEVICE_NOT_FOUND;
  return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

int get_nprocs() noexcept { return Has("gpu_and_many_cores") ? 8 : REAL(get_nprocs)(); }

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  if (Has("crash_at_start")) std::raise(SIGKILL);
  if (const char* text = FalseText(what)) return AnswerWith(text, value, size);
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  if (value == nullptr) return status;
  const bool is_gpu =
      Has("slow_gpu") || Has("gpu_wakes_slowly") || Has("small_gpu") || Has("gpu_and_many_cores");
  if (Has("gpu_and_many_cores") && what == CL_DEVICE_HOST_UNIFIED_MEMORY)
    *static_cast<cl_bool*>(value) = CL_FALSE;
  if (Has("gpu_and_many_cores") && what == CL_DEVICE_GLOBAL_MEM_SIZE)
    *static_cast<cl_ulong*>(value) = 4ULL << 30;
  if (is_gpu && what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (Has("small_gpu")) {
    if (what == CL_DEVICE_GLOBAL_MEM_SIZE) *static_cast<cl_ulong*>(value) = 2'000'000'000;
    if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *static_cast<cl_ulong*>(value) = 500'000'000;
    if (what == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) *static_cast<cl_ulong*>(value) = 1 << 20;
  }
  if (Has("amd") && what == CL_DEVICE_MAX_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = 256;
  if (Has("little_local_memory") && what == CL_DEVICE_LOCAL_MEM_SIZE)
    *static_cast<cl_ulong*>(value) = kLittleLocalMemory;
  if (Has("no_fp64") && what == CL_DEVICE_EXTENSIONS) {
    constexpr std::string_view kFp64 = "cl_khr_fp64";
    if (char* found = std::strstr(static_cast<char*>(value), kFp64.data()))
      std::fill_n(found, kFp64.size(), ' ');
  }
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  const std::string declaration = "kernel void " + std::string(Setting("CLGAUGE_FAULT_KERNEL"));
  if (Has("build_fails") && std::string_view(texts[0], sizes[0]).find(declaration) != std::string::npos) {
    const char* broken = "#error the compiler gave up";
    return REAL(clCreateProgramWithSource)(context, 1, &broken, nullptr, status);
  }
  return REAL(clCreateProgramWithSource)(context, count, texts, sizes, status);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                size_t room, void* value, size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
  if (Has("small_groups") && what == CL_KERNEL_WORK_GROUP_SIZE) *static_cast<size_t*>(value) = kSmallGroup;
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
  if (Has("small_groups") && local != nullptr && local[0] > kSmallGroup) return CL_INVALID_WORK_GROUP_SIZE;
  if (IsTarget(kernel)) {
    std::this_thread::sleep_for(GpuDelay(dimensions, global));
    if (Has("allocation_fails")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (Has("device_lost")) return CL_OUT_OF_RESOURCES;
    if (Has("crash")) std::raise(SIGKILL);
    while (Has("hang")) pause();
    if (Has("compiles_at_first_launch") && !target_has_run)
      std::this_thread::sleep_for(std::chrono::seconds(2));
    if (target_has_run.exchange(true) && Has("works_only_once")) {
      return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
    }
  } else if (Has("slows_down") && target_has_run) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                      event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* value,
                               size_t* size) {
  if (Has("events_reversed")) {
    what = what == CL_PROFILING_COMMAND_START ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START;
  }
  const cl_int status = REAL(clGetEventProfilingInfo)(event, what, room, value, size);
  cl_ulong& time = *static_cast<cl_ulong*>(value);
  if (Has("events_zero")) time = 0;
  if (Has("events_too_short")) time /= 40;
  if (Has("events_too_long")) time *= 40;
  return status;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
