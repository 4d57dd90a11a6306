// Each scenario launches `add` of the file add.cl, and prints what each launch gives. The tests' tuned
// kernels leave a mark in the result.
#include <array>
#include <thread>

#include "setup.h"

namespace subject {
namespace {

struct Adding {
  Setup& setup;
  cl_program program = setup.Build(Contents("add.cl").c_str(), std::getenv("OPTIONS"));
  cl_kernel kernel = clCreateKernel(program, "add", nullptr);
  cl_mem in = setup.BufferOf(Sequence<float>(4096));
  cl_mem out = setup.BufferOf(Sequence<float>(4096));

  float First() const {
    float first = 0;
    Check(clEnqueueReadBuffer(setup.queue, out, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr));
    return first;
  }
  void Print(const char* label, std::size_t global = 64, std::size_t local = 0) const {
    const cl_int status = clEnqueueNDRangeKernel(setup.queue, kernel, 1, nullptr, &global,
                                                 local == 0 ? nullptr : &local, 0, nullptr, nullptr);
    std::printf("%s %g\n", label, status == CL_SUCCESS ? First() : static_cast<float>(status));
  }
  void Run(const char* label, cl_mem from, int step = 1, std::size_t global = 64,
           std::size_t local = 0) const {
    SetArguments(kernel, from, out, step);
    Print(label, global, local);
  }
};

cl_mem PartOf(cl_mem buffer, std::size_t offset) {
  const cl_buffer_region region{offset, 1024};
  return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

void ManyWays(Setup& setup, int /*count*/) {
  Adding adding{setup};
  adding.Print("unset");
  adding.Run("plain", adding.in);
  adding.Run("special", adding.in, 7);
  adding.Run("larger", adding.in, 2, 128);
  adding.Run("odd", adding.in, 1, 63);
  adding.Run("same", adding.out);
  adding.Run("overlapping", PartOf(adding.out, 0));
  adding.Run("uneven", adding.in, 1, 64, 48);
  adding.Run("too_large", adding.in, 1, 1 << 20, 1 << 20);

  std::vector<float> host = Sequence<float>(4096);
  const auto over_host = [&](std::size_t first) {
    return clCreateBuffer(setup.context, CL_MEM_USE_HOST_PTR, 1024, &host[first], nullptr);
  };
  cl_mem whole = adding.out;
  adding.out = over_host(0);
  adding.Run("host_apart", over_host(256));
  adding.Run("host_overlapping", over_host(128));
  adding.out = PartOf(whole, 0);
  adding.Run("parts_apart", PartOf(whole, 1024));

  SetArguments(adding.kernel, adding.in, adding.out, 3);
  cl_kernel original = adding.kernel;
  adding.kernel = clCloneKernel(original, nullptr);
  SetArguments(original, adding.in, adding.out, 4);
  Check(clReleaseKernel(original));
  adding.Print("clone");
  adding.kernel = clCreateKernel(setup.ThroughBinary(adding.program), "add", nullptr);
  adding.Run("binary", adding.in);
}

void Repeatedly(Setup& setup, int count) {
  const Adding adding{setup};
  for (int step = 1; step <= count; ++step) adding.Run("step", adding.in, step);
}

void FromCache(Setup& setup, int /*count*/) {
  const Adding adding{setup, setup.BuildOrLoad(Contents("add.cl").c_str(), "add.bin")};
  adding.Run("cached", adding.in);
}

// It needs the faulty layer.
void ByExtension(Setup& setup, int /*count*/) {
  const Adding adding{setup};
  const auto platform = Get<cl_platform_id>(clGetDeviceInfo, setup.device, CL_DEVICE_PLATFORM);
  const auto set = reinterpret_cast<decltype(&clSetKernelArgSVMPointer)>(
      clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL"));
  adding.Run("before", adding.in);
  Check(set(adding.kernel, 0, setup.BufferOf(std::vector<float>(64, 50))));
  adding.Print("extension");
  adding.Run("after", adding.in);
}

// Threads share one kernel object, and each launch waits for a user event and has an event of its own.
void SharedByThreads(Setup& setup, int count) {
  const Adding adding{setup};
  SetArguments(adding.kernel, adding.in, adding.out, 1);
  const auto work = [&] {
    for (int i = 0; i < count; ++i) {
      cl_event gate = clCreateUserEvent(setup.context, nullptr);
      cl_event event = nullptr;
      const std::size_t items = 64;
      Check(
          clEnqueueNDRangeKernel(setup.queue, adding.kernel, 1, nullptr, &items, nullptr, 1, &gate, &event));
      if (Get<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_RUNNING) std::abort();
      Check(clSetUserEventStatus(gate, CL_COMPLETE));
      Check(clWaitForEvents(1, &event));
    }
  };
  for (std::thread& thread : std::array{std::thread(work), std::thread(work)}) thread.join();
  std::printf("%g\n", adding.First());
}

}  // namespace

Scenarios UsedScenarios() {
  return {{"many_ways", ManyWays},
          {"repeatedly", Repeatedly},
          {"from_cache", FromCache},
          {"by_extension", ByExtension},
          {"shared_by_threads", SharedByThreads}};
}

}  // namespace subject
