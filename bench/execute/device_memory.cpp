#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <optional>

#include "execute/fingerprint.h"
#include "execute/memory.h"
#include "model/case.h"

namespace clgauge {
namespace {

// Below this, the driver's own copy is quick enough.
constexpr std::size_t kWorthAllCores = 32 << 20;

void CopyOnAllCores(std::span<const std::byte> from, std::span<std::byte> to) {
  reference::ForRanges(from.size(), 1 << 20, [&](std::size_t begin, std::size_t end) {
    std::memcpy(&to[begin], &from[begin], end - begin);
  });
}

// Memory on the device, with a copy on the host that is allocated when first read.
class Mirrored : public Memory {
 public:
  HostArray Read() final {
    if (bytes_ > 0) ReadInto(mirror().bytes());
    return mirror();
  }

 protected:
  Mirrored(const Buffer& buffer, const opencl::Session& session)
      : queue_(session.queue()), bytes_(buffer.bytes()) {}

  virtual void ReadInto(std::span<std::byte> host) = 0;

  const HostArray& mirror() { return mirror_ ? *mirror_ : mirror_.emplace(bytes_); }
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
  DeviceBuffer(const Buffer& buffer, opencl::Session& session, const Device& device)
      : Mirrored(buffer, session),
        session_(session),
        device_(device),
        canaries_(buffer, CanaryBytes(device)) {
    // A simulator gets the exact size, and so reports any access beyond it.
    const std::size_t whole_bytes = std::max<std::size_t>(1, bytes() + 2 * canaries_.size());
    if (device.is_cpu()) {
      // The same kind of pages as the TBB baseline gets.
      backing_ = HostArray(whole_bytes);
      whole_ = cl::Buffer(session.context(), CL_MEM_USE_HOST_PTR, whole_bytes, backing_.bytes().data());
    } else {
      whole_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE, whole_bytes);
    }
    part_ = canaries_.size() == 0 ? whole_ : SubBuffer(0, std::max<std::size_t>(1, bytes()));
    WriteWhole(0, canaries_.pattern());
    WriteWhole(canaries_.size() + bytes(), canaries_.pattern());
  }
  // No command may outlive the memory behind the buffer.
  ~DeviceBuffer() override { clFinish(queue()()); }

  void Write(const HostArray& contents) override { WriteWhole(canaries_.size(), contents.bytes()); }

  void Load(const HostArray& contents) override {
    if (bytes() < kWorthAllCores) return Write(contents);
    if (device_.is_cpu()) {
      return WhileMapped(CL_MAP_WRITE_INVALIDATE_REGION,
                         [&](auto mapped) { CopyOnAllCores(contents.bytes(), mapped); });
    }
    ThroughPinnedMemory([&](std::size_t offset, std::span<std::byte> stage) {
      CopyOnAllCores(contents.bytes().subspan(offset, stage.size()), stage);
      WriteWhole(canaries_.size() + offset, stage);
    });
  }

  HostArray Inspect() override {
    if (bytes() < kWorthAllCores) return Read();
    if (device_.is_cpu()) {
      WhileMapped(CL_MAP_READ, [](auto /*mapped*/) {});  // which brings the backing up to date
      return backing_.Slice(canaries_.size(), bytes());
    }
    ThroughPinnedMemory([&](std::size_t offset, std::span<std::byte> stage) {
      ReadWhole(canaries_.size() + offset, stage);
      CopyOnAllCores(stage, mirror().bytes().subspan(offset));
    });
    return mirror();
  }

  // A copy within a GPU's memory is a hundred times as fast as an upload, where there is room for one.
  void Restore(const HostArray& contents) override {
    constexpr std::size_t kSpareShare = 16;
    if (device_.is_cpu() || bytes() == 0 || bytes() > device_.global_memory_bytes / kSpareShare)
      return Write(contents);
    if (pristine_() == nullptr) {
      pristine_ = cl::Buffer(session_.context(), CL_MEM_COPY_HOST_PTR, bytes(), contents.bytes().data());
    }
    queue().enqueueCopyBuffer(pristine_, whole_, 0, canaries_.size(), bytes());
    queue().finish();
  }

  std::uint64_t Fingerprint() override {
    constexpr std::size_t kWorthAKernel = 16 << 20;
    if (!device_.is_cpu() && bytes() >= kWorthAKernel && bytes() % sizeof(cl_uint) == 0) {
      return FingerprintOnDevice(session_, part_, bytes());
    }
    if (!device_.is_cpu() || bytes() == 0) return Memory::Fingerprint();
    std::uint64_t fingerprint = 0;
    WhileMapped(CL_MAP_READ, [&](auto mapped) { fingerprint = FingerprintOnHost(mapped); });
    return fingerprint;
  }

  void Poison(std::uint32_t pattern) override {
    const std::size_t in_words = bytes() / sizeof pattern * sizeof pattern;
    // NVIDIA's fill faults 8 GiB into a buffer, so the first part is filled and the others are copies of it.
    const std::size_t part = std::min<std::size_t>(in_words, 1 << 30);
    if (part > 0) queue().enqueueFillBuffer(whole_, pattern, canaries_.size(), part);
    for (std::size_t done = part; done < in_words; done += part) {
      queue().enqueueCopyBuffer(whole_, whole_, canaries_.size(), canaries_.size() + done,
                                std::min(part, in_words - done));
    }
    WriteWhole(canaries_.size() + in_words, std::as_bytes(std::span(&pattern, 1)).first(bytes() - in_words));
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

  cl::Memory HandleOfPart(std::size_t offset, std::size_t bytes) override {
    if (offset % device_.buffer_alignment != 0) {
      throw Unsupported("a part of a buffer starts at byte {}, and this device needs a multiple of {}",
                        offset, device_.buffer_alignment);
    }
    return cl::Memory(SubBuffer(offset, bytes)(), true);
  }

 private:
  void WhileMapped(cl_map_flags access, const std::function<void(std::span<std::byte>)>& use) {
    void* mapped = queue().enqueueMapBuffer(whole_, CL_TRUE, access, canaries_.size(), bytes());
    use({static_cast<std::byte*>(mapped), bytes()});
    queue().enqueueUnmapMemObject(whole_, mapped);
    queue().finish();
  }

  // A driver moves ordinary memory through a stage of its own, but copies on one core.
  void ThroughPinnedMemory(const std::function<void(std::size_t offset, std::span<std::byte> stage)>& move) {
    constexpr std::size_t kStageBytes = 16 << 20;
    const HostArray stage = AllocatePinned({.element_bytes = 1, .count = kStageBytes}, session_)->Read();
    for (std::size_t offset = 0; offset < bytes(); offset += kStageBytes)
      move(offset, stage.bytes().first(std::min(kStageBytes, bytes() - offset)));
  }

  cl::Buffer SubBuffer(std::size_t offset, std::size_t bytes) {
    const cl_buffer_region region{canaries_.size() + offset, bytes};
    return whole_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  void ReadInto(std::span<std::byte> host) override { ReadWhole(canaries_.size(), host); }

  void ReadWhole(std::size_t offset, std::span<std::byte> host) {
    if (!host.empty()) queue().enqueueReadBuffer(whole_, CL_TRUE, offset, host.size(), host.data());
  }
  void WriteWhole(std::size_t offset, std::span<const std::byte> host) {
    if (!host.empty()) queue().enqueueWriteBuffer(whole_, CL_TRUE, offset, host.size(), host.data());
  }

  opencl::Session& session_;
  const Device& device_;
  Canaries canaries_;
  HostArray backing_;
  cl::Buffer whole_;
  cl::Buffer part_;
  cl::Buffer pristine_;
};

// The bindings' own class for that has no public constructor.
struct AnyImage : cl::Image {
  AnyImage(const cl::Image& image) : cl::Image(image) {}
};

AnyImage ImageOf(const ImageShape& shape, const cl::Context& context) {
  const cl::ImageFormat format(shape.channel_order, shape.channel_type);
  if (shape.depth > 0)
    return cl::Image3D(context, CL_MEM_READ_WRITE, format, shape.width, shape.height, shape.depth);
  if (shape.layers == 0) return cl::Image2D(context, CL_MEM_READ_WRITE, format, shape.width, shape.height);
  return cl::Image2DArray(context, CL_MEM_READ_WRITE, format, shape.layers, shape.width, shape.height, 0, 0);
}

// An image has no address next to which canaries could stand.
class DeviceImage : public Mirrored {
 public:
  DeviceImage(const Buffer& buffer, const ImageShape& shape, const opencl::Session& session)
      : Mirrored(buffer, session),
        region_{shape.width, shape.height, shape.slices()},
        image_(ImageOf(shape, session.context())) {}

  void Write(const HostArray& contents) override {
    queue().enqueueWriteImage(image_, CL_TRUE, {}, region_, 0, 0, contents.bytes().data());
  }

  void Poison(std::uint32_t pattern) override {
    const HostArray poison(bytes());
    PoisonOnHost(poison, pattern);
    Write(poison);
  }

  cl::Memory handle() const override { return cl::Memory(image_(), true); }

 private:
  void ReadInto(std::span<std::byte> host) override {
    queue().enqueueReadImage(image_, CL_TRUE, {}, region_, 0, 0, host.data());
  }

  std::array<std::size_t, 3> region_;
  AnyImage image_;
};

}  // namespace

std::shared_ptr<Memory> AllocateOnDevice(const Buffer& buffer, opencl::Session& session,
                                         const Device& device) {
  if (buffer.image) return std::make_shared<DeviceImage>(buffer, *buffer.image, session);
  return std::make_shared<DeviceBuffer>(buffer, session, device);
}

}  // namespace clgauge
