#pragma once

#include <map>
#include <string>

#include "model/device.h"
#include "opencl/api.h"
#include "opencl/source.h"
#include "support/errors.h"

namespace clgauge::opencl {

// The message holds the compiler's own.
class BuildFailure : public Error {
 public:
  using Error::Error;
};

// A context on one device, with an in-order profiling queue and the programs built so far.
class Session {
 public:
  explicit Session(const cl::Device& device);

  // Builds from source, or finds the earlier build. Throws BuildFailure, each time that it is asked.
  const cl::Program& Build(const Source& source);

  // Makes Build() return this program for that source.
  void Adopt(const Source& source, cl::Program program);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }

 private:
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<std::string, cl::Program> programs_;  // by the source's hash, as are the failures
  std::map<std::string, std::string> failures_;
};

}  // namespace clgauge::opencl
