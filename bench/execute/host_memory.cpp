#include <algorithm>

#include "execute/fingerprint.h"
#include "execute/memory.h"

namespace clgauge {
namespace {

class Borrowed : public Memory {
 public:
  explicit Borrowed(HostArray contents) : contents_(std::move(contents)) {}

  void Write(const HostArray& contents) override {
    if (contents.bytes().data() != contents_.bytes().data()) {
      std::ranges::copy(contents.bytes(), contents_.bytes().begin());
    }
  }
  HostArray Read() override { return contents_; }
  void Poison(std::uint32_t pattern) override { PoisonOnHost(contents_, pattern); }

 private:
  HostArray contents_;
};

class Guarded : public Borrowed {
 public:
  Guarded(const Buffer& buffer, const HostArray& whole)
      : Borrowed(whole.Slice(kPageBytes, buffer.bytes())),
        canaries_(buffer, kPageBytes),
        before_(whole.bytes().first(kPageBytes)),
        after_(whole.bytes().last(kPageBytes)) {
    std::ranges::copy(canaries_.pattern(), before_.begin());
    std::ranges::copy(canaries_.pattern(), after_.begin());
  }

  void CheckCanaries() override { canaries_.Check(before_, after_); }

 private:
  Canaries canaries_;
  std::span<std::byte> before_;
  std::span<std::byte> after_;
};

class Part : public Memory {
 public:
  Part(std::shared_ptr<Memory> parent, std::size_t offset, std::size_t bytes)
      : parent_(std::move(parent)),
        offset_(offset),
        bytes_(bytes),
        handle_(parent_->HandleOfPart(offset, bytes)) {}

  void Write(const HostArray& /*contents*/) override {}
  void Poison(std::uint32_t /*pattern*/) override {}
  HostArray Read() override { return parent_->Read().Slice(offset_, bytes_); }
  cl::Memory handle() const override { return handle_; }
  cl::Memory HandleOfPart(std::size_t offset, std::size_t bytes) override {
    return parent_->HandleOfPart(offset_ + offset, bytes);
  }

 private:
  std::shared_ptr<Memory> parent_;
  std::size_t offset_;
  std::size_t bytes_;
  cl::Memory handle_;
};

}  // namespace

std::uint64_t Memory::Fingerprint() { return FingerprintOnHost(Read().bytes()); }

std::shared_ptr<Memory> AllocateOnHost(const Buffer& buffer) {
  return std::make_shared<Guarded>(buffer, HostArray(buffer.bytes() + 2 * kPageBytes));
}

// OpenCL has no call for page-locked memory; drivers give it for a mapped buffer of this kind.
std::shared_ptr<Memory> AllocatePinned(const Buffer& buffer, opencl::Session& session) {
  const std::size_t bytes = buffer.bytes() + 2 * kPageBytes;
  cl::Buffer pinned(session.context(), CL_MEM_ALLOC_HOST_PTR, bytes);
  void* mapped = session.queue().enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  const auto unmap = [pinned, queue = session.queue()](std::byte* address) {
    clEnqueueUnmapMemObject(queue(), pinned(), address, 0, nullptr, nullptr);
    clFinish(queue());
  };
  return std::make_shared<Guarded>(buffer, HostArray({static_cast<std::byte*>(mapped), unmap}, bytes));
}

std::shared_ptr<Memory> Borrow(HostArray contents) { return std::make_shared<Borrowed>(std::move(contents)); }

std::shared_ptr<Memory> PartOf(std::shared_ptr<Memory> parent, const Buffer& buffer) {
  return std::make_shared<Part>(std::move(parent), buffer.view->byte_offset, buffer.bytes());
}

}  // namespace clgauge
