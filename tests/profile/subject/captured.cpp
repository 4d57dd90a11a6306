#include <array>
#include <atomic>
#include <thread>

#include "setup.h"

namespace subject {
namespace {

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

void Captured(Setup& setup, int /*count*/) {
  cl_program program = setup.Build(kCapturedSource, "-I headers -DFACTOR=2");
  std::ofstream("headers/weights.h") << "#error this is not what was built\n";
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
  for (int i = 0; i < 3; ++i) {
    const std::size_t global = 256;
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

// Launches `increment` from a binary that another process has left, and `negate` with memory that is no
// argument.
void Uncapturable(Setup& setup, int /*count*/) {
  void* shared = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, kBytes, 0);
  cl_kernel negate = setup.KernelOn(setup.buffer, "negate");
  Check(clSetKernelExecInfo(negate, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, &shared));
  setup.Launch(negate);
  setup.program = setup.BuildOrLoad(kSource, "program.bin");
  setup.Launch(setup.KernelOn(setup.buffer));
  Check(clFinish(setup.queue));
}

// Launches `increment` from a binary that it has just fetched, and `negate` from a cache in the home folder.
void Binaries(Setup& setup, int /*count*/) {
  const std::filesystem::path home = std::getenv("HOME");
  std::filesystem::create_directories(home / ".cache/subject");
  setup.program = setup.ThroughBinary(setup.program);
  setup.Launch(setup.KernelOn(setup.buffer));
  setup.program = setup.BuildOrLoad("kernel void negate(global int* data) { data[get_global_id(0)] *= -1; }",
                                    home / ".cache/subject/program.bin");
  setup.Launch(setup.KernelOn(setup.buffer, "negate"));
  Check(clFinish(setup.queue));
  std::ofstream(home / "result") << Contents(home / "input");
}

void SharedMemory(Setup& setup, int /*count*/) {
  auto* shared = static_cast<int*>(clSVMAlloc(setup.context, CL_MEM_READ_WRITE, kBytes, 0));
  Check(clEnqueueSVMMemcpy(setup.queue, CL_TRUE, shared, setup.host.data(), kBytes, 0, nullptr, nullptr));
  Check(clSetKernelArgSVMPointer(setup.kernel, 0, shared + 1024));
  setup.Launch(setup.kernel);
  Check(clFinish(setup.queue));
}

void Volumes(Setup& setup, int /*count*/) {
  setup.program = setup.Build(
      R"(kernel void slices(read_only image3d_t volume, read_only image2d_array_t stack, global uint4* out) {
    int4 at = (int4)(get_global_id(0) % 4, 1, get_global_id(0) % 3, 0);
    out[get_global_id(0)] = read_imageui(volume, at) + 2 * read_imageui(stack, at);
  })");
  const auto image = [&](const cl_image_desc& shape) {
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
    return clCreateImage(setup.context, CL_MEM_COPY_HOST_PTR, &format, &shape, setup.host.data(), nullptr);
  };
  cl_kernel slices = clCreateKernel(setup.program, "slices", nullptr);
  SetArguments(slices, image({CL_MEM_OBJECT_IMAGE3D, 4, 2, 3}),
               image({CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 2, 0, 3}), setup.buffer);
  setup.Launch(slices);
  Check(clFinish(setup.queue));
}

void GlobalVariable(Setup& setup, int /*count*/) {
  const char* source =
      "global int bias = 3; kernel void biased(global int* data) { data[get_global_id(0)] += bias; }";
  setup.program = clCreateProgramWithSource(setup.context, 1, &source, nullptr, nullptr);
  // PoCL 3 has such variables in the one version, and PoCL 6 in the other.
  if (clBuildProgram(setup.program, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr) != CL_SUCCESS)
    setup.program = setup.Build(source, "-cl-std=CL3.0");
  setup.Launch(setup.KernelOn(setup.buffer, "biased"));
  Check(clFinish(setup.queue));
}

void Linked(Setup& setup, int /*count*/) {
  const auto part = [&](const char* source, const char* options) {
    cl_program program = clCreateProgramWithSource(setup.context, 1, &source, nullptr, nullptr);
    Check(clCompileProgram(program, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  };
  const std::array parts{
      part("int more(int); kernel void scale(global int* data) { data[get_global_id(0)] = more(1) * N; }",
           "-DN=2"),
      part("int more(int x) { return x + N; }", "-D N=5")};
  setup.program = clLinkProgram(setup.context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr, nullptr);
  setup.Launch(setup.KernelOn(setup.buffer, "scale"));
  Check(clFinish(setup.queue));
}

// A warm-up that does nothing, and then the real work.
void WarmUp(Setup& setup, int count) {
  cl_kernel spin = setup.KernelOn(setup.buffer, "spin");
  for (int i = 0; i < 6; ++i) {
    SetArguments(spin, setup.buffer, i == 0 ? 0 : count);
    setup.Launch(spin, 1);
  }
  Check(clFinish(setup.queue));
}

// Launches `negate` from a callback, and waits for that by no call at all.
void InCallback(Setup& setup, int /*count*/) {
  struct Next {
    const Setup& setup;
    cl_kernel kernel;
    std::atomic<bool> is_launched = false;
  } next{setup, setup.KernelOn(setup.buffer, "negate")};
  cl_event gate = clCreateUserEvent(setup.context, nullptr);
  cl_event event = nullptr;
  const std::size_t items = 64;
  Check(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 1, nullptr, &items, nullptr, 1, &gate, &event));
  const auto launch = [](cl_event, cl_int, void* data) {
    auto* then = static_cast<Next*>(data);
    then->setup.Launch(then->kernel);
    then->is_launched = true;
  };
  Check(clSetEventCallback(event, CL_COMPLETE, launch, &next));
  Check(clSetUserEventStatus(gate, CL_COMPLETE));
  Check(clFlush(setup.queue));
  while (!next.is_launched) std::this_thread::yield();
  setup.Download();
  std::printf("%d\n", setup.host[0]);
}

}  // namespace

Scenarios CapturedScenarios() {
  return {{"captured", Captured},     {"uncapturable", Uncapturable},
          {"binaries", Binaries},     {"shared_memory", SharedMemory},
          {"volumes", Volumes},       {"global_variable", GlobalVariable},
          {"linked", Linked},         {"warm_up", WarmUp},
          {"in_callback", InCallback}};
}

}  // namespace subject
