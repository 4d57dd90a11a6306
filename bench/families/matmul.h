#pragma once

#include <cstddef>
#include <vector>

#include "model/family.h"
#include "reference/matmul.h"

// What the files of this family share. Its buffers are "a", "b" and their product "c".
namespace clgauge::families::matmul {

inline reference::matmul::Factors FactorsOf(const Arrays& buffers, std::size_t n) {
  return {.a = buffers.In<float>("a"), .b = buffers.In<float>("b"), .n = n};
}

// Which default points the slow variants run at: `serial`, and slow kernels.
inline bool IsSmall(const Point& at, const Device& /*device*/) { return at.Size("n") <= 1024; }
inline bool IsSmallOrOnGpu(const Point& at, const Device& device) {
  return IsSmall(at, device) || !device.is_cpu();
}

Method Tuned(const Point& at, const Device& device);

Family Describe();

// matmul_cpu.cpp, matmul_gpu.cpp and matmul_matrix_unit.cpp
Method TunedForCpu(std::size_t n, const Device& device);
Method TunedForGpu(std::size_t n, const Device& device);
Method MatrixUnit(const Point& at, const Device& device);

// matmul_peers.cpp: a variant for each library that the build found.
std::vector<Variant> Peers();

}  // namespace clgauge::families::matmul
