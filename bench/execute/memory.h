#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "execute/poison.h"
#include "model/buffer.h"
#include "model/device.h"
#include "opencl/session.h"

namespace clgauge {

// Where one buffer lives while a case is prepared.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual void Write(const HostArray& contents) = 0;

  // Write() by the quickest way, for what is not timed as a transfer.
  virtual void Load(const HostArray& contents) { Write(contents); }

  // Write(), for contents that are always the same, between iterations.
  virtual void Restore(const HostArray& contents) { Write(contents); }

  // The contents, on the host. The next Read() overwrites them.
  virtual HostArray Read() = 0;

  // Read() by the quickest way. The next command on the device may overwrite the contents too.
  virtual HostArray Inspect() { return Read(); }

  // A hash of the contents, which is cheaper than reading and comparing them.
  virtual std::uint64_t Fingerprint();

  virtual void Poison(std::uint32_t pattern) = 0;

  // Throws StrayWrite if anything has been written next to it.
  virtual void CheckCanaries() {}

  // For a kernel's argument; null on the host.
  virtual cl::Memory handle() const { return {}; }
  virtual cl::Memory HandleOfPart(std::size_t /*offset*/, std::size_t /*bytes*/) { return {}; }
};

using Memories = std::map<std::string, std::shared_ptr<Memory>, std::less<>>;

std::shared_ptr<Memory> AllocateOnHost(const Buffer& buffer);
std::shared_ptr<Memory> AllocatePinned(const Buffer& buffer, opencl::Session& session);
std::shared_ptr<Memory> AllocateOnDevice(const Buffer& buffer, opencl::Session& session,
                                         const Device& device);

// An input that host code reads where it already is.
std::shared_ptr<Memory> Borrow(HostArray contents);

// A buffer with a view. Its parent is the one that is written and poisoned.
std::shared_ptr<Memory> PartOf(std::shared_ptr<Memory> parent, const Buffer& buffer);

}  // namespace clgauge
