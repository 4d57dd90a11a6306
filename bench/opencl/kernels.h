#pragma once

#include <string>
#include <vector>

#include "model/measurement.h"
#include "opencl/api.h"

// Kernels by the names that they have in the source. PoCL puts "_cl_" before the name of a kernel or an
// argument that is also a built-in's, such as `step`.
namespace clgauge::opencl {

std::string NameInSource(const std::string& drivers_name);

std::vector<std::string> KernelNames(const cl::Program& program);

// Throws Error if there is none.
cl::Kernel KernelNamed(const cl::Program& program, const std::string& name);

KernelResources ResourcesOf(const cl::Kernel& kernel, const cl::Device& device);

}  // namespace clgauge::opencl
