// Gives each kernel object that has a contract its twins, and has those take its launches.
#include "layer/substitute/twin.h"

namespace clgauge::layer {
namespace {

cl_kernel WithTwins(cl_kernel handle) {
  const std::shared_ptr<KernelObject> object = handle == nullptr ? nullptr : KernelObjectOf(handle);
  if (object != nullptr && PerProcess<Substituter>::Get().HasContractFor(*object->kernel))
    object->twins = std::make_shared<Twins>(handle, *object);
  return handle;
}

cl_int CreateAllWithTwins(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = below_substitution.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_kernel kernel : ListOf(kernels, status == CL_SUCCESS ? *count : 0)) WithTwins(kernel);
  return status;
}

cl_int WatchForBinaries(cl_program program, cl_program_info name, std::size_t room, void* value,
                        std::size_t* size) {
  const cl_int status = below_substitution.clGetProgramInfo(program, name, room, value, size);
  for (const std::uint64_t hash : FetchedBinaries(program, name, status == CL_SUCCESS ? value : nullptr)) {
    NoteFetchedBinary(hash, *ProgramOf(program)->recipe,
                      InfoList<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES));
  }
  return status;
}

cl_int Substitute(const Launch& launch) {
  const std::shared_ptr<KernelObject> object = KernelObjectOf(launch.kernel);
  return object == nullptr || object->twins == nullptr ? launch.PassTo(below_substitution)
                                                       : object->twins->Enqueue(launch, *object);
}

}  // namespace

void HookSubstitution(Dispatch& table) {
  below_substitution = table;
  table.clCreateKernel = [](auto... arguments) {
    return WithTwins(below_substitution.clCreateKernel(arguments...));
  };
  table.clCloneKernel = [](auto... arguments) {
    return WithTwins(below_substitution.clCloneKernel(arguments...));
  };
  table.clCreateKernelsInProgram = CreateAllWithTwins;
  table.clGetProgramInfo = WatchForBinaries;
  HookLaunches<below_substitution, Substitute>(table);
}

}  // namespace clgauge::layer
