#pragma once

// The program that the tests run under the layer. Its first argument names a scenario; a second is a count.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include <CL/cl.h>

namespace subject {

inline constexpr const char* kSource = R"(
kernel void increment(global int* data) { data[get_global_id(0)] += 1; }
kernel void negate(global int* data) { data[get_global_id(0)] *= -1; }
kernel void spin(global int* data, int rounds) {
  int x = data[get_global_id(0)];
  for (int i = 0; i < rounds; ++i) x = (x ^ (x >> 3)) * 5 + 1;
  data[get_global_id(0)] = x;
}
)";

inline constexpr std::size_t kCount = 1 << 16;
inline constexpr std::size_t kBytes = kCount * sizeof(int);

inline void Check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", status);
  std::exit(9);
}

template <typename T>
T Get(auto query, auto... question) {
  T answer{};
  Check(query(question..., sizeof answer, &answer, nullptr));  // NOLINT(bugprone-sizeof-expression)
  return answer;
}

void SetArguments(cl_kernel kernel, const auto&... values) {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is passed by its own size
  (Check(clSetKernelArg(kernel, index++, sizeof values, &values)), ...);
}

template <typename T = int>
std::vector<T> Sequence(std::size_t count = kCount) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

inline cl_device_id FirstDevice() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Check(clGetPlatformIDs(1, &platform, nullptr));
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

inline std::string Contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline std::string BinaryOf(cl_program program) {
  std::string binary(Get<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* bytes = binary.data();
  Check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  return binary;
}

struct Setup {
  cl_device_id device = FirstDevice();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = Build(kSource);
  std::vector<int> host = Sequence();
  cl_mem buffer = BufferOf(host);
  cl_kernel kernel = KernelOn(buffer);

  cl_program Build(const char* source, const char* options = "") const {
    cl_program built = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    Check(clBuildProgram(built, 0, nullptr, options, nullptr, nullptr));
    return built;
  }
  template <typename T>
  cl_mem BufferOf(std::vector<T> values, cl_mem_flags flags = 0) const {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | flags, values.size() * sizeof(T), values.data(),
                          nullptr);
  }
  cl_kernel KernelOn(cl_mem data, const char* name = "increment") const {
    cl_kernel made = clCreateKernel(program, name, nullptr);
    SetArguments(made, data);
    return made;
  }
  void Launch(cl_kernel launched, std::size_t items = 64, cl_event* event = nullptr) const {
    Check(clEnqueueNDRangeKernel(queue, launched, 1, nullptr, &items, nullptr, 0, nullptr, event));
  }
  cl_program ThroughBinary(cl_program built) const { return FromBinary(BinaryOf(built)); }
  cl_program FromBinary(const std::string& binary) const {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_program made = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
    Check(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr));
    return made;
  }
  // As a library does that keeps binaries between runs.
  cl_program BuildOrLoad(const char* source, const std::filesystem::path& file) const {
    if (std::filesystem::exists(file)) return FromBinary(Contents(file));
    cl_program built = Build(source);
    std::ofstream(file, std::ios::binary) << BinaryOf(built);
    return built;
  }
  void Upload(cl_bool blocks = CL_TRUE) {
    Check(clEnqueueWriteBuffer(queue, buffer, blocks, 0, kBytes, host.data(), 0, nullptr, nullptr));
  }
  void Download(cl_bool blocks = CL_TRUE) {
    Check(clEnqueueReadBuffer(queue, buffer, blocks, 0, kBytes, host.data(), 0, nullptr, nullptr));
  }
};

using Scenario = std::function<void(Setup&, int count)>;
using Scenarios = std::map<std::string, Scenario>;

Scenarios ProfiledScenarios();
Scenarios CapturedScenarios();
Scenarios UsedScenarios();

}  // namespace subject
