#include "opencl/kernels.h"

#include <algorithm>
#include <string_view>

#include "support/errors.h"
#include "support/text.h"

namespace clgauge::opencl {
namespace {

constexpr std::string_view kRenamed = "_cl_";

}  // namespace

std::string NameInSource(const std::string& drivers_name) {
  return drivers_name.substr(drivers_name.starts_with(kRenamed) ? kRenamed.size() : 0);
}

std::vector<std::string> KernelNames(const cl::Program& program) {
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return {};
  std::vector<std::string> names = Split(program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';');
  std::ranges::transform(names, names.begin(), NameInSource);
  return names;
}

cl::Kernel KernelNamed(const cl::Program& program, const std::string& name) {
  for (const std::string& spelling : {name, std::string(kRenamed) + name}) {
    try {
      return {program, spelling.c_str()};
    } catch (const cl::Error& error) {
      if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    }
  }
  throw Error("the source has no kernel '{}'", name);
}

KernelResources ResourcesOf(const cl::Kernel& kernel, const cl::Device& device) {
  return {.most_group_size = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
          .preferred_group_multiple =
              kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device),
          .local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device),
          .private_bytes = kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device)};
}

}  // namespace clgauge::opencl
