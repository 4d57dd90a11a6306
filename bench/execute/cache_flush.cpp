#include "execute/cache_flush.h"

#include <algorithm>

#include "execute/fingerprint.h"
#include "execute/poison.h"
#include "model/case.h"
#include "model/machine.h"
#include "opencl/session.h"

namespace clgauge {
namespace {

// No word is zero, but the compiler cannot know.
constexpr const char* kSweepSource = R"(
kernel void sweep(global uint4* words) {
  if (all(words[get_global_id(0)] == 0)) words[0] = 1;
})";

}  // namespace

void CacheFlusher::FlushDevice() {
  opencl::Session& session = context_.session();
  const std::size_t bytes =
      std::min(BeyondCacheBytes(context_.device()), context_.device().max_buffer_bytes) / kPageBytes *
      kPageBytes;
  if (sweep_() == nullptr) {
    on_device_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE, bytes);
    session.queue().enqueueFillBuffer(on_device_, kPoisons[0], 0, bytes);
    sweep_ = cl::Kernel(session.Build({.text = kSweepSource}), "sweep");
    sweep_.setArg(0, on_device_);
  }
  session.queue().enqueueNDRangeKernel(sweep_, cl::NullRange, {bytes / sizeof(cl_uint4)});
  session.queue().finish();
}

void CacheFlusher::FlushHost() {
  if (!on_host_) PoisonOnHost(on_host_.emplace(BeyondCacheBytes(HostAsDevice())), kPoisons[0]);
  FingerprintOnHost(on_host_->bytes());  // which reads it all, on every core
}

}  // namespace clgauge
