// Programs and kernel objects: how long each takes to make, and whether it has been made before.
#include <vector>

#include "layer/hash.h"
#include "layer/profile/call.h"

namespace clgauge::layer {
namespace {

// Notes a build that succeeded. Returns how it counts.
Operation NoteBuild(cl_program handle, std::uint64_t step, std::span<const cl_device_id> devices) {
  const std::shared_ptr<ProgramObject> program = ProgramOf(handle);
  std::uint64_t key = Mix(step, program->build);
  std::vector<cl_device_id> targets(devices.begin(), devices.end());
  if (targets.empty()) targets = InfoList<cl_device_id>(driver.clGetProgramInfo, handle, CL_PROGRAM_DEVICES);
  for (cl_device_id device : targets) key = Mix(DeviceNumber(device), key);
  return Locked<Profiler>()->builds.insert(key).second ? Operation::kBuild : Operation::kRebuild;
}

template <auto kEntry, std::uint64_t kStep, typename... Arguments>
cl_int TimeBuild(cl_program program, cl_uint count, const cl_device_id* devices, Arguments... arguments) {
  Call call(Operation::kBuild);
  const cl_int status = (below_profiling.*kEntry)(program, count, devices, arguments...);
  if (status == CL_SUCCESS) call.CountAs(NoteBuild(program, kStep, ListOf(devices, count)));
  return status;
}

template <typename... Arguments>
cl_program TimeLink(cl_context context, cl_uint count, const cl_device_id* devices, Arguments... arguments) {
  Call call(Operation::kBuild);
  cl_program program = below_profiling.clLinkProgram(context, count, devices, arguments...);
  if (program != nullptr) call.CountAs(NoteBuild(program, 0, ListOf(devices, count)));
  return program;
}

// PoCL compiles for the device when it is asked for the binary.
cl_int TimeProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value,
                       std::size_t* size) {
  const Call call(Operation::kCreateProgram);
  const cl_int status = below_profiling.clGetProgramInfo(handle, name, room, value, size);
  for (const std::uint64_t hash : FetchedBinaries(handle, name, status == CL_SUCCESS ? value : nullptr)) {
    const std::uint64_t program = ProgramOf(handle)->recipe->hash;
    const Locked<Profiler> state;
    Tally& tally = *state->SeriesOf({.operation = Operation::kFetchBinary, .variant = hash}).tally;
    tally.source = hash;
    tally.program = program;
    ++tally.calls;
  }
  return status;
}

cl_kernel TimeKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = nullptr;
  {
    Call call(Operation::kCreateKernel);
    kernel = below_profiling.clCreateKernel(program, name, status);
    if (kernel == nullptr || KernelObjectOf(kernel)->is_first) return kernel;
    call.CountAs(Operation::kRecreateKernel);
  }
  NoteNewKernelObject(kernel);
  return kernel;
}

template <auto kEntry, typename... Arguments>
cl_int UseKernel(cl_kernel kernel, Arguments... arguments) {
  NoteUseOfKernelObject(kernel);
  return (below_profiling.*kEntry)(kernel, arguments...);
}

}  // namespace

void TimeBuilds(Dispatch& table) {
  using D = Dispatch;
  table.clCreateProgramWithSource = Timed<&D::clCreateProgramWithSource, Operation::kCreateProgram>;
  table.clCreateProgramWithBinary = Timed<&D::clCreateProgramWithBinary, Operation::kCreateProgram>;
  table.clCreateProgramWithIL = Timed<&D::clCreateProgramWithIL, Operation::kCreateProgram>;
  table.clBuildProgram = TimeBuild<&D::clBuildProgram, 0>;
  table.clCompileProgram = TimeBuild<&D::clCompileProgram, 1>;
  table.clLinkProgram = TimeLink;
  table.clGetProgramInfo = TimeProgramInfo;
  table.clReleaseProgram = Timed<&D::clReleaseProgram, Operation::kRelease>;
  table.clCreateKernel = TimeKernel;
  table.clCreateKernelsInProgram = Timed<&D::clCreateKernelsInProgram, Operation::kCreateKernel>;
  table.clCloneKernel = Timed<&D::clCloneKernel, Operation::kRecreateKernel>;
  table.clReleaseKernel = Timed<&D::clReleaseKernel, Operation::kRelease>;
  table.clSetKernelArg = UseKernel<&D::clSetKernelArg>;
  table.clSetKernelArgSVMPointer = UseKernel<&D::clSetKernelArgSVMPointer>;
}

}  // namespace clgauge::layer
