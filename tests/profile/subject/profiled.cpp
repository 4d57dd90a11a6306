#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "setup.h"

namespace subject {
namespace {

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

constexpr int kManyRounds = 30'000'000;

cl_kernel Spinning(const Setup& setup, int rounds) {
  cl_kernel spin = clCreateKernel(setup.program, "spin", nullptr);
  SetArguments(spin, setup.buffer, rounds);
  return spin;
}

// The long launch is enqueued while `count` short ones cannot have ended.
void DeepQueue(Setup& setup, int count) {
  cl_event gate = clCreateUserEvent(setup.context, nullptr);
  Check(clEnqueueBarrierWithWaitList(setup.queue, 1, &gate, nullptr));
  for (int i = 0; i < count; ++i) setup.Launch(setup.kernel);
  setup.Launch(Spinning(setup, kManyRounds), 1);
  Check(clSetUserEventStatus(gate, CL_COMPLETE));
  Check(clFinish(setup.queue));
}

// Prints the seconds that the long launches took.
void RareLongLaunches(Setup& setup, int count) {
  cl_kernel spin = Spinning(setup, 1);
  std::chrono::duration<double> taken{};
  for (int i = 1; i <= count; ++i) {
    const bool is_long = i % 1000 == 0;
    if (i % 50 == 0) Check(clFinish(setup.queue));
    const auto start = std::chrono::steady_clock::now();
    SetArguments(spin, setup.buffer, is_long ? kManyRounds : 1);
    setup.Launch(spin, 1);
    if (is_long) Check(clFinish(setup.queue));
    if (is_long) taken += std::chrono::steady_clock::now() - start;
  }
  std::printf("%f\n", taken.count());
}

// It learns of the end from a flag in shared memory, frees its download, and leaves without a wait.
void FreedDownload(Setup& setup, int waits) {
  constexpr cl_svm_mem_flags kShared = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  auto* flag = new (clSVMAlloc(setup.context, kShared, sizeof(int), 0)) std::atomic<int>(0);
  void* host = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Check(clSetKernelArgSVMPointer(setup.kernel, 0, flag));
  setup.Launch(Spinning(setup, kManyRounds), 1);
  Check(clEnqueueReadBuffer(setup.queue, setup.buffer, CL_FALSE, 0, kBytes, host, 0, nullptr, nullptr));
  setup.Launch(setup.kernel, 1);
  Check(clFlush(setup.queue));
  while (*flag == 0) usleep(500);
  munmap(host, kBytes);
  if (waits != 0) Check(clFinish(setup.queue));
}

void WaitsByCallback(Setup& setup, int /*count*/) {
  cl_event event = nullptr;
  setup.Launch(Spinning(setup, kManyRounds), 1);
  setup.Launch(setup.kernel, 64, &event);
  Check(clSetEventCallback(
      event, CL_COMPLETE, [](cl_event, cl_int, void*) { _exit(0); }, nullptr));
  Check(clFlush(setup.queue));
  pause();
}

void OutOfOrder(Setup& setup, int count) {
  setup.queue =
      clCreateCommandQueue(setup.context, setup.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
  cl_kernel spin = Spinning(setup, 0);
  for (int i = 0; i < count; ++i) {
    SetArguments(spin, setup.BufferOf(Sequence(1)), 100'000);
    setup.Launch(spin, 1);
  }
  Check(clFinish(setup.queue));
}

// These need the faulty layer.
void DevicePointers(Setup& setup, int count) {
  void* on_device = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < count; ++i)
    Check(
        clEnqueueWriteBuffer(setup.queue, setup.buffer, CL_TRUE, 0, kBytes, on_device, 0, nullptr, nullptr));
}

void QueueOfExtension(Setup& setup, int count) {
  const auto platform = Get<cl_platform_id>(clGetDeviceInfo, setup.device, CL_DEVICE_PLATFORM);
  setup.queue = reinterpret_cast<decltype(&clCreateCommandQueueWithProperties)>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR"))(
      setup.context, setup.device, nullptr, nullptr);
  Launches(setup, count);
}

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

}  // namespace

Scenarios ProfiledScenarios() {
  return {
      {"observe", Observe},
      {"launches", Launches},
      {"threads", Threads},
      {"devices", Devices},
      {"fork", Fork},
      {"deep_queue", DeepQueue},
      {"rare_long_launches", RareLongLaunches},
      {"freed_download", FreedDownload},
      {"waits_by_callback", WaitsByCallback},
      {"out_of_order", OutOfOrder},
      {"device_pointers", DevicePointers},
      {"queue_of_extension", QueueOfExtension},
      {"prints_layers", [](Setup&, int) { std::puts(std::getenv("OPENCL_LAYERS")); }},
      {"fails", EndedBy([] { std::exit(7); })},
      {"aborts", EndedBy(std::abort)},
      {"is_killed", EndedBy([] { std::raise(SIGKILL); })},
      {"interrupts_parent", EndedBy([] { kill(getppid(), SIGINT), sleep(100); })},
      {"same_uploads", Repeated([](Setup& setup) { setup.Upload(); })},
      {"new_buffers", Repeated([](Setup& setup) { Check(clReleaseMemObject(setup.BufferOf(setup.host))); })},
      {"sparse_changes", Repeated([](Setup& setup) { ++setup.host[1000], setup.Upload(); })},
      {"round_trips",
       Repeated([](Setup& setup) { setup.Launch(setup.kernel), setup.Download(), setup.Upload(); })},
      {"later_round_trips", Repeated([](Setup& setup) {
         setup.Launch(setup.kernel), setup.Download(CL_FALSE), Check(clFinish(setup.queue)), setup.Upload();
       })},
      {"changed_on_host", Repeated([](Setup& setup) {
         setup.Launch(setup.kernel), setup.Download(), ++setup.host[1000], setup.Upload();
       })},
      {"one_repeat",
       [](Setup& setup, int count) {
         for (int i = 0; i < count; ++i) setup.host[1000] += i > 1 ? 1 : 0, setup.Upload();
       }},
      {"small_uploads", Repeated([](Setup& setup) {
         ++setup.host[0];
         Check(clEnqueueWriteBuffer(setup.queue, setup.buffer, CL_TRUE, 0, 500, setup.host.data(), 0, nullptr,
                                    nullptr));
       })},
      {"wrapped_kernels", Repeated([](Setup& setup) {
         cl_kernel kernel = clCreateKernel(setup.program, "increment", nullptr);
         usleep(2000);
         SetArguments(kernel, setup.buffer);
         setup.Launch(kernel);
       })},
      {"rebuilds", Repeated([](Setup& setup) { setup.Build(kSource); })},
      {"other_options", [](Setup& setup, int) { setup.Build(kSource, "-DOTHER"); }},
  };
}

}  // namespace subject
