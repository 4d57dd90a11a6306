#pragma once

#include <memory>

#include "model/buffer.h"
#include "model/case.h"
#include "opencl/session.h"

namespace clgauge {

// The canaries on each side of a buffer. A multiple of every driver's alignment for sub-buffers.
std::size_t CanaryBytes(const Device& device);

// Where one buffer lives during a trial.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual void Write(const HostArray& contents) = 0;

  // The contents, on the host. The next Read() overwrites them.
  virtual HostArray Read() = 0;

  // Fills it with a pattern that is NaN as float and as double.
  virtual void Poison() = 0;

  // Throws StrayWrite if anything has been written next to it.
  virtual void CheckCanaries() = 0;

  // For a kernel's argument; null on the host.
  virtual cl::Memory handle() const { return {}; }
};

std::unique_ptr<Memory> AllocateOnHost(const Buffer& buffer);
std::unique_ptr<Memory> AllocatePinned(const Buffer& buffer, opencl::Session& session);
std::unique_ptr<Memory> AllocateOnDevice(const Buffer& buffer, opencl::Session& session,
                                         const Device& device);

// An input that host code reads where it already is.
std::unique_ptr<Memory> Borrow(HostArray contents);

}  // namespace clgauge
