#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "opencl/session.h"

// Hashes of large buffers, made where the buffer is. The two ways give different hashes.
namespace clgauge {

std::uint64_t FingerprintOnHost(std::span<const std::byte> bytes);

// `bytes` is a multiple of 4.
std::uint64_t FingerprintOnDevice(opencl::Session& session, const cl::Buffer& buffer, std::size_t bytes);

}  // namespace clgauge
