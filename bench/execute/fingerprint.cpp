#include "execute/fingerprint.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "model/case.h"
#include "reference/parallel.h"
#include "support/hash.h"

namespace clgauge {
namespace {

// Each step is one-to-one in the state and in the word, so no change to a single word goes unseen.
constexpr const char* kFingerprintSource = R"(
kernel void fingerprint(global const uint* words, uint rows, uint rest, global uint2* states) {
  const size_t column = get_global_id(0);
  uint2 state = (uint2)(1, 2);
  for (uint row = 0; row < rows + (column < rest); ++row) {
    state = (state ^ words[row * get_global_size(0) + column]) * (uint2)(0x9e3779b1, 0x85ebca6b);
    state ^= state >> (uint2)(15, 13);
  }
  states[column] = state;
})";

std::uint64_t HashOf(std::span<const std::byte> bytes) {
  return Hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

std::uint64_t FingerprintOnHost(std::span<const std::byte> bytes) {
  constexpr std::size_t kBlock = 1 << 20;
  std::vector<std::uint64_t> hashes(DivideUp(bytes.size(), kBlock));
  reference::ForRanges(hashes.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      hashes[i] = HashOf(bytes.subspan(i * kBlock, std::min(kBlock, bytes.size() - i * kBlock)));
    }
  });
  return HashOf(std::as_bytes(std::span(hashes)));
}

std::uint64_t FingerprintOnDevice(opencl::Session& session, const cl::Buffer& buffer, std::size_t bytes) {
  constexpr std::size_t kColumns = 1 << 16;
  std::vector<std::uint64_t> states(kColumns);
  const std::size_t state_bytes = std::span(states).size_bytes();
  const cl::Buffer on_device(session.context(), CL_MEM_COPY_HOST_PTR, state_bytes, states.data());
  cl::Kernel kernel(session.Build({.text = kFingerprintSource}), "fingerprint");
  kernel.setArg(0, buffer);
  kernel.setArg(1, static_cast<cl_uint>(bytes / sizeof(cl_uint) / kColumns));
  kernel.setArg(2, static_cast<cl_uint>(bytes / sizeof(cl_uint) % kColumns));
  kernel.setArg(3, on_device);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, {kColumns});
  session.queue().enqueueReadBuffer(on_device, CL_TRUE, 0, state_bytes, states.data());
  if (states.front() == 0 || states.back() == 0) throw Error("the device has stopped running kernels");
  return FingerprintOnHost(std::as_bytes(std::span(states)));
}

}  // namespace clgauge
