#pragma once

#include <string>

// The options for this header are set by the build.
#include <CL/opencl.hpp>

namespace clgauge::opencl {

// "clCreateBuffer failed: CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)"
std::string Describe(const cl::Error& error);

}  // namespace clgauge::opencl
