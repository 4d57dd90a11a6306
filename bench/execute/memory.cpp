#include "execute/memory.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "reference/parallel.h"

namespace clgauge {
namespace {

constexpr std::uint32_t kPoison = 0x7ff9a5c3;
constexpr std::size_t kPage = 4096;

void PoisonOnHost(const HostArray& array) {
  const std::span<std::uint32_t> words = array.As<std::uint32_t>();
  reference::ForRanges(words.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    std::fill(words.data() + begin, words.data() + end, kPoison);
  });
  const std::span<std::byte> rest = array.bytes().subspan(words.size_bytes());
  if (!rest.empty()) std::memcpy(rest.data(), &kPoison, rest.size());
}

// The bytes on both sides of a buffer. They read as random numbers near 1, and differ between buffers, so
// that neither an update in place nor a copy from another buffer's canary leaves them as they were.
class Canaries {
 public:
  Canaries(const Buffer& buffer, std::size_t bytes)
      : name_(buffer.name), element_bytes_(buffer.element_bytes), count_(buffer.count), words_(bytes / 4) {
    const std::uint64_t seed = Hash("canary " + name_);
    for (std::size_t i = 0; i < words_.size(); ++i) {
      words_[i] = 0x3f800000 | static_cast<std::uint32_t>(RandomBits(seed, i) >> 41);
    }
  }

  std::span<const std::byte> pattern() const { return std::as_bytes(std::span(words_)); }
  std::size_t size() const { return pattern().size(); }

  void Check(std::span<const std::byte> before, std::span<const std::byte> after) const {
    if (const std::size_t at = FirstChange(after); at < size()) {
      throw StrayWrite("write out of bounds: {}[{}], but it has {} elements", name_,
                       count_ + at / element_bytes_, count_);
    }
    if (const std::size_t at = FirstChange(before); at < size()) {
      throw StrayWrite("write out of bounds: {}[-{}]", name_, DivideUp(size() - at, element_bytes_));
    }
  }

 private:
  std::size_t FirstChange(std::span<const std::byte> now) const {
    return static_cast<std::size_t>(std::ranges::mismatch(now, pattern()).in1 - now.begin());
  }

  std::string name_;
  std::size_t element_bytes_;
  std::size_t count_;
  std::vector<std::uint32_t> words_;
};

class Borrowed : public Memory {
 public:
  explicit Borrowed(HostArray contents) : contents_(std::move(contents)) {}

  void Write(const HostArray& contents) override {
    if (contents.bytes().data() != contents_.bytes().data()) {
      std::ranges::copy(contents.bytes(), contents_.bytes().begin());
    }
  }
  HostArray Read() override { return contents_; }
  void Poison() override { PoisonOnHost(contents_); }
  void CheckCanaries() override {}

 private:
  HostArray contents_;
};

class GuardedOnHost : public Borrowed {
 public:
  GuardedOnHost(const Buffer& buffer, const HostArray& whole)
      : Borrowed(whole.Slice(kPage, buffer.bytes())),
        canaries_(buffer, kPage),
        before_(whole.bytes().first(kPage)),
        after_(whole.bytes().last(kPage)) {
    std::ranges::copy(canaries_.pattern(), before_.begin());
    std::ranges::copy(canaries_.pattern(), after_.begin());
  }

  void CheckCanaries() override { canaries_.Check(before_, after_); }

 private:
  Canaries canaries_;
  std::span<std::byte> before_;
  std::span<std::byte> after_;
};

// Memory on the device, with a copy on the host that is allocated when first read.
class Mirrored : public Memory {
 public:
  HostArray Read() final {
    if (!mirror_) mirror_.emplace(bytes_);
    if (bytes_ > 0) ReadInto(mirror_->bytes());
    return *mirror_;
  }

 protected:
  Mirrored(const Buffer& buffer, const opencl::Session& session)
      : queue_(session.queue()), bytes_(buffer.bytes()) {}

  virtual void ReadInto(std::span<std::byte> host) = 0;

  const cl::CommandQueue& queue() const { return queue_; }
  std::size_t bytes() const { return bytes_; }

 private:
  cl::CommandQueue queue_;
  std::size_t bytes_;
  std::optional<HostArray> mirror_;
};

// A sub-buffer, with the canaries around it in its parent.
class DeviceBuffer : public Mirrored {
 public:
  DeviceBuffer(const Buffer& buffer, const opencl::Session& session, const Device& device)
      : Mirrored(buffer, session), canaries_(buffer, CanaryBytes(device)) {
    // A simulator gets the exact size, and so reports any access beyond it.
    const std::size_t whole_bytes = std::max<std::size_t>(1, bytes() + 2 * canaries_.size());
    if (device.is_cpu()) {
      // The same kind of pages as the TBB baseline gets.
      backing_ = HostArray(whole_bytes);
      whole_ = cl::Buffer(session.context(), CL_MEM_USE_HOST_PTR, whole_bytes, backing_.bytes().data());
    } else {
      whole_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE, whole_bytes);
    }
    const cl_buffer_region region{canaries_.size(), std::max<std::size_t>(1, bytes())};
    part_ = region.origin == 0 ? whole_ : whole_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    WriteWhole(0, canaries_.pattern());
    WriteWhole(canaries_.size() + bytes(), canaries_.pattern());
  }
  // No command may outlive the memory behind the buffer.
  ~DeviceBuffer() override { clFinish(queue()()); }

  void Write(const HostArray& contents) override { WriteWhole(canaries_.size(), contents.bytes()); }

  void Poison() override {
    const std::size_t in_words = bytes() / sizeof kPoison * sizeof kPoison;
    // NVIDIA's fill faults 8 GiB into a buffer, so the first part is filled and the others are copies of it.
    const std::size_t part = std::min<std::size_t>(in_words, 1 << 30);
    if (part > 0) queue().enqueueFillBuffer(whole_, kPoison, canaries_.size(), part);
    for (std::size_t done = part; done < in_words; done += part) {
      queue().enqueueCopyBuffer(whole_, whole_, canaries_.size(), canaries_.size() + done,
                                std::min(part, in_words - done));
    }
    WriteWhole(canaries_.size() + in_words, std::as_bytes(std::span(&kPoison, 1)).first(bytes() - in_words));
    queue().finish();
  }

  void CheckCanaries() override {
    std::vector<std::byte> before(canaries_.size());
    std::vector<std::byte> after(canaries_.size());
    ReadWhole(0, before);
    ReadWhole(canaries_.size() + bytes(), after);
    canaries_.Check(before, after);
  }

  cl::Memory handle() const override { return cl::Memory(part_(), true); }

 private:
  void ReadInto(std::span<std::byte> host) override { ReadWhole(canaries_.size(), host); }

  void ReadWhole(std::size_t offset, std::span<std::byte> host) {
    if (!host.empty()) queue().enqueueReadBuffer(whole_, CL_TRUE, offset, host.size(), host.data());
  }
  void WriteWhole(std::size_t offset, std::span<const std::byte> host) {
    if (!host.empty()) queue().enqueueWriteBuffer(whole_, CL_TRUE, offset, host.size(), host.data());
  }

  Canaries canaries_;
  HostArray backing_;
  cl::Buffer whole_;
  cl::Buffer part_;
};

class DeviceImage : public Mirrored {
 public:
  DeviceImage(const Buffer& buffer, const ImageShape& shape, const opencl::Session& session)
      : Mirrored(buffer, session),
        region_{shape.width, shape.height, 1},
        image_(session.context(), CL_MEM_READ_WRITE, cl::ImageFormat(shape.channel_order, shape.channel_type),
               shape.width, shape.height) {}

  void Write(const HostArray& contents) override {
    queue().enqueueWriteImage(image_, CL_TRUE, {}, region_, 0, 0, contents.bytes().data());
  }

  void Poison() override {
    const HostArray poison(bytes());
    PoisonOnHost(poison);
    Write(poison);
  }

  void CheckCanaries() override {}  // an image has no address next to which they could stand

  cl::Memory handle() const override { return cl::Memory(image_(), true); }

 private:
  void ReadInto(std::span<std::byte> host) override {
    queue().enqueueReadImage(image_, CL_TRUE, {}, region_, 0, 0, host.data());
  }

  std::array<std::size_t, 3> region_;
  cl::Image2D image_;
};

}  // namespace

std::size_t CanaryBytes(const Device& device) {
  return device.is_simulator ? 0 : std::lcm(kPage, device.buffer_alignment);
}

std::unique_ptr<Memory> AllocateOnHost(const Buffer& buffer) {
  return std::make_unique<GuardedOnHost>(buffer, HostArray(buffer.bytes() + 2 * kPage));
}

// OpenCL has no call for page-locked memory; drivers give it for a mapped buffer of this kind.
std::unique_ptr<Memory> AllocatePinned(const Buffer& buffer, opencl::Session& session) {
  const std::size_t bytes = buffer.bytes() + 2 * kPage;
  cl::Buffer pinned(session.context(), CL_MEM_ALLOC_HOST_PTR, bytes);
  void* mapped = session.queue().enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  const auto unmap = [pinned, queue = session.queue()](std::byte* address) {
    clEnqueueUnmapMemObject(queue(), pinned(), address, 0, nullptr, nullptr);
    clFinish(queue());
  };
  return std::make_unique<GuardedOnHost>(buffer, HostArray({static_cast<std::byte*>(mapped), unmap}, bytes));
}

std::unique_ptr<Memory> AllocateOnDevice(const Buffer& buffer, opencl::Session& session,
                                         const Device& device) {
  if (buffer.image) return std::make_unique<DeviceImage>(buffer, *buffer.image, session);
  return std::make_unique<DeviceBuffer>(buffer, session, device);
}

std::unique_ptr<Memory> Borrow(HostArray contents) { return std::make_unique<Borrowed>(std::move(contents)); }

}  // namespace clgauge
