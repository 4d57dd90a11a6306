#include "opencl/api.h"

#include <map>

#include <fmt/format.h>

namespace clgauge::opencl {

std::string Describe(const cl::Error& error) {
#define NAMED(code) \
  { code, #code }
  static const std::map<cl_int, const char*> names{NAMED(CL_DEVICE_NOT_FOUND),
                                                   NAMED(CL_DEVICE_NOT_AVAILABLE),
                                                   NAMED(CL_COMPILER_NOT_AVAILABLE),
                                                   NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                                   NAMED(CL_OUT_OF_RESOURCES),
                                                   NAMED(CL_OUT_OF_HOST_MEMORY),
                                                   NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                                   NAMED(CL_BUILD_PROGRAM_FAILURE),
                                                   NAMED(CL_MAP_FAILURE),
                                                   NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                                   NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
                                                   NAMED(CL_INVALID_VALUE),
                                                   NAMED(CL_INVALID_DEVICE),
                                                   NAMED(CL_INVALID_CONTEXT),
                                                   NAMED(CL_INVALID_COMMAND_QUEUE),
                                                   NAMED(CL_INVALID_MEM_OBJECT),
                                                   NAMED(CL_INVALID_IMAGE_SIZE),
                                                   NAMED(CL_INVALID_BINARY),
                                                   NAMED(CL_INVALID_BUILD_OPTIONS),
                                                   NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                                   NAMED(CL_INVALID_KERNEL_NAME),
                                                   NAMED(CL_INVALID_ARG_INDEX),
                                                   NAMED(CL_INVALID_ARG_VALUE),
                                                   NAMED(CL_INVALID_ARG_SIZE),
                                                   NAMED(CL_INVALID_KERNEL_ARGS),
                                                   NAMED(CL_INVALID_WORK_DIMENSION),
                                                   NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                                   NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                                   NAMED(CL_INVALID_OPERATION),
                                                   NAMED(CL_INVALID_BUFFER_SIZE),
                                                   NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
  const auto name = names.find(error.err());
  return fmt::format("{} failed: {} ({})", error.what(), name == names.end() ? "error" : name->second,
                     error.err());
}

}  // namespace clgauge::opencl
