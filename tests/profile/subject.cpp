// The program that the tests profile. Its first argument names a scenario; a second is a count.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include <CL/cl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr const char* kSource = R"(
kernel void increment(global int* data) { data[get_global_id(0)] += 1; }
kernel void negate(global int* data) { data[get_global_id(0)] *= -1; }
)";

// What a capture must carry. The tests write weights.h into the folder "headers".
constexpr const char* kCapturedSource = R"(#include "weights.h"
typedef struct { float scale; int shift; } Step;
kernel void mixed(global const float* in, global float* out, global const float* bias, Step step,
                  local float* tile, ulong zero) {
  tile[get_local_id(0)] = in[get_global_id(0)] * WEIGHT * FACTOR;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[15 - get_local_id(0)] * step.scale + step.shift + zero + (bias ? 1000 : 0);
}
kernel void overlap(global int* whole, global int* part) { whole[get_global_id(0)] = 3 * part[get_global_id(0)]; }
kernel void steps(global Step* all) { all[get_global_id(0)].shift += 2; }
kernel void mirror(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, (int2)(20 - at.x, at.y)));
}
)";

constexpr std::size_t kCount = 1 << 16;
constexpr std::size_t kBytes = kCount * sizeof(int);

void Check(cl_int status) {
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

cl_device_id FirstDevice() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Check(clGetPlatformIDs(1, &platform, nullptr));
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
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
  void Upload(cl_bool blocks = CL_TRUE) {
    Check(clEnqueueWriteBuffer(queue, buffer, blocks, 0, kBytes, host.data(), 0, nullptr, nullptr));
  }
  void Download(cl_bool blocks = CL_TRUE) {
    Check(clEnqueueReadBuffer(queue, buffer, blocks, 0, kBytes, host.data(), 0, nullptr, nullptr));
  }
};

void PrintQueue(const Setup& setup, cl_command_queue queue) {
  std::array<cl_queue_properties, 8> list{};
  std::size_t size = 0;
  Check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size));
  std::printf("flags %d, list of %zu bytes: %d %d\n",
              static_cast<int>(Get<cl_bitfield>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES)), size,
              static_cast<int>(list[0]), static_cast<int>(list[1]));

  cl_event gate = clCreateUserEvent(setup.context, nullptr);
  cl_event event = nullptr;
  const std::size_t items = 64;
  Check(clEnqueueNDRangeKernel(queue, setup.kernel, 1, nullptr, &items, nullptr, 1, &gate, &event));
  std::printf("references %u\n", Get<cl_uint>(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT));
  Check(clSetUserEventStatus(gate, CL_COMPLETE));
  Check(clWaitForEvents(1, &event));
  Check(clReleaseCommandQueue(queue));
  cl_ulong end = 0;
  std::printf("profiling %d\n",
              clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
}

// Prints all that a profiler could disturb.
void Observe(Setup& setup, int /*count*/) {
  for (const cl_bitfield flags : {0, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, flags, 0};
    PrintQueue(setup, clCreateCommandQueue(setup.context, setup.device, flags, nullptr));
    PrintQueue(setup, clCreateCommandQueueWithProperties(setup.context, setup.device, list.data(), nullptr));
  }
  PrintQueue(setup, clCreateCommandQueueWithProperties(setup.context, setup.device, nullptr, nullptr));

  const std::size_t items = 64;
  cl_event untouched = nullptr;
  cl_kernel unset = clCreateKernel(setup.program, "negate", nullptr);
  cl_int no_kernel = 0;
  clCreateKernel(setup.program, "absent", &no_kernel);
  for (const cl_int status :
       {no_kernel,
        clEnqueueNDRangeKernel(setup.queue, unset, 1, nullptr, &items, nullptr, 0, nullptr, &untouched),
        clEnqueueNDRangeKernel(nullptr, setup.kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
        clEnqueueNDRangeKernel(setup.queue, setup.kernel, 9, nullptr, &items, nullptr, 0, nullptr, nullptr),
        clEnqueueWriteBuffer(setup.queue, setup.buffer, CL_TRUE, 0, kBytes << 12, &items, 0, nullptr,
                             nullptr),
        clBuildProgram(nullptr, 0, nullptr, nullptr, nullptr, nullptr), clReleaseMemObject(nullptr),
        clFinish(nullptr), clGetEventProfilingInfo(nullptr, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr)}) {
    std::printf("error %d\n", status);
  }
  setup.Launch(setup.kernel);
  setup.Download();
  std::printf("event %s, sum %lld\n", untouched == nullptr ? "untouched" : "set",
              std::accumulate(setup.host.begin(), setup.host.end(), 0LL));
}

void Launches(Setup& setup, int count) {
  for (int i = 0; i < count; ++i) {
    setup.Launch(setup.kernel);
    if (i % 1000 == 999) Check(clFinish(setup.queue));
  }
  Check(clFinish(setup.queue));
}

// Each thread launches `count` times on a queue of its own, and as often on a shared one.
void Threads(Setup& setup, int count) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Setup own = setup;
      own.queue = clCreateCommandQueue(setup.context, setup.device, 0, nullptr);
      own.buffer = own.BufferOf(own.host);
      own.kernel = own.KernelOn(own.buffer);
      cl_kernel negate = own.KernelOn(own.BufferOf(own.host), "negate");
      for (int i = 0; i < count; ++i) {
        cl_event event = nullptr;
        own.Launch(own.kernel, 64, &event);
        setup.Launch(negate);
        if (i % 8 == 0) own.Download(), own.Upload();
        if (i % 3 == 0) Check(clWaitForEvents(1, &event));
        Get<cl_uint>(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
        Check(clReleaseEvent(event));
      }
      Check(clFinish(own.queue));
      Check(clFinish(setup.queue));
    });
  }
}

// Launches `count` times on each device of the platform.
void Devices(Setup& setup, int count) {
  std::array<cl_device_id, 2> devices{};
  const auto platform = Get<cl_platform_id>(clGetDeviceInfo, setup.device, CL_DEVICE_PLATFORM);
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
  for (cl_device_id device : devices) {
    Setup own{device};
    Launches(own, count);
  }
}

void Fork(Setup& setup, int count) {
  Launches(setup, count);
  if (fork() == 0) {
    setup.BufferOf(Sequence(10));
    _exit(0);
  }
  wait(nullptr);
  Launches(setup, count);
}

void Captured(Setup& setup, int /*count*/) {
  cl_program program = setup.Build(kCapturedSource, "-I headers -DFACTOR=2");
  const auto kernel = [&](const char* name) { return clCreateKernel(program, name, nullptr); };
  const struct {
    float scale;
    int shift;
  } step{0.5F, 3};

  cl_kernel mixed = kernel("mixed");
  SetArguments(mixed, setup.BufferOf(Sequence<float>(512), CL_MEM_HOST_NO_ACCESS),
               setup.BufferOf(std::vector<float>(512)), cl_mem(), step);
  const cl_ulong zero = 0;
  Check(clSetKernelArg(mixed, 4, 16 * sizeof(float), nullptr));
  Check(clSetKernelArg(mixed, 5, sizeof zero, &zero));
  for (const std::size_t global : {16, 256, 32}) {
    const std::size_t offset = 64;
    const std::size_t local = 16;
    Check(clEnqueueNDRangeKernel(setup.queue, mixed, 1, &offset, &global, &local, 0, nullptr, nullptr));
  }

  const cl_buffer_region region{4096, 1024};
  cl_kernel overlap = kernel("overlap");
  SetArguments(overlap, setup.buffer,
               clCreateSubBuffer(setup.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  setup.Launch(overlap);

  cl_kernel steps = kernel("steps");
  SetArguments(steps, setup.BufferOf(Sequence(128)));
  setup.Launch(steps);

  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
  const auto image = [&] {
    return clCreateImage(setup.context, CL_MEM_COPY_HOST_PTR, &format, &shape, setup.host.data(), nullptr);
  };
  const std::array<std::size_t, 2> pixels{16, 8};
  cl_kernel mirror = kernel("mirror");
  SetArguments(mirror, image(), image(),
               clCreateSampler(setup.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr));
  Check(clEnqueueNDRangeKernel(setup.queue, mirror, 2, nullptr, pixels.data(), nullptr, 0, nullptr, nullptr));
  Check(clFinish(setup.queue));
}

// Launches `increment` from a binary, and `negate` on shared virtual memory.
void Uncapturable(Setup& setup, int /*count*/) {
  std::vector<unsigned char> binary(
      Get<std::size_t>(clGetProgramInfo, setup.program, CL_PROGRAM_BINARY_SIZES));
  const std::size_t size = binary.size();
  const unsigned char* bytes = binary.data();
  Check(clGetProgramInfo(setup.program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  cl_kernel negate = clCreateKernel(setup.program, "negate", nullptr);
  Check(clSetKernelArgSVMPointer(negate, 0, clSVMAlloc(setup.context, CL_MEM_READ_WRITE, kBytes, 0)));
  setup.Launch(negate);
  setup.program = clCreateProgramWithBinary(setup.context, 1, &setup.device, &size, &bytes, nullptr, nullptr);
  Check(clBuildProgram(setup.program, 0, nullptr, "", nullptr, nullptr));
  setup.Launch(setup.KernelOn(setup.buffer));
  Check(clFinish(setup.queue));
}

using Scenario = std::function<void(Setup&, int count)>;

Scenario Repeated(const std::function<void(Setup&)>& frame) {
  return [frame](Setup& setup, int count) {
    for (int i = 0; i < count; ++i) frame(setup);
  };
}

Scenario EndedBy(const std::function<void()>& end) {
  return [end](Setup& setup, int count) {
    Launches(setup, count);
    end();
  };
}

std::map<std::string, Scenario> Scenarios() {
  return {
      {"observe", Observe},
      {"launches", Launches},
      {"threads", Threads},
      {"devices", Devices},
      {"fork", Fork},
      {"captured", Captured},
      {"uncapturable", Uncapturable},
      {"fails", EndedBy([] { std::exit(7); })},
      {"aborts", EndedBy(std::abort)},
      {"is_killed", EndedBy([] { std::raise(SIGKILL); })},
      {"interrupts_parent", EndedBy([] { kill(getppid(), SIGINT), sleep(100); })},
      {"same_uploads", Repeated([](Setup& setup) { setup.Upload(); })},
      {"new_buffers", Repeated([](Setup& setup) { Check(clReleaseMemObject(setup.BufferOf(setup.host))); })},
      {"sparse_changes", Repeated([](Setup& setup) { ++setup.host[100], setup.Upload(); })},
      {"round_trips",
       Repeated([](Setup& setup) { setup.Launch(setup.kernel), setup.Download(), setup.Upload(); })},
      {"later_round_trips", Repeated([](Setup& setup) {
         setup.Launch(setup.kernel), setup.Download(CL_FALSE), Check(clFinish(setup.queue)), setup.Upload();
       })},
      {"changed_on_host", Repeated([](Setup& setup) {
         setup.Launch(setup.kernel), setup.Download(), ++setup.host[100], setup.Upload();
       })},
      {"rebuilds", Repeated([](Setup& setup) { setup.Build(kSource); })},
      {"other_options", [](Setup& setup, int) { setup.Build(kSource, "-DOTHER"); }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  Setup setup;
  Scenarios().at(argv[1])(setup, argc > 2 ? std::atoi(argv[2]) : 0);
}
