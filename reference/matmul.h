#pragma once

#include <cstddef>
#include <span>

namespace clgauge::reference::matmul {

// Two n by n matrices, stored by rows.
struct Factors {
  std::span<const float> a;
  std::span<const float> b;
  std::size_t n = 0;
};

// Three plain loops on one thread.
void Serial(const Factors& factors, std::span<float> product);

// Threads, vectors, and blocks for the registers and the cache: the method of kernels/matmul_cpu.cl.
void Tbb(const Factors& factors, std::span<float> product);

// How both versions of that method cut up the product. A task is a strip of rows, one panel wide.
struct CpuBlocking {
  static constexpr std::size_t kPanelWidth = 64;
  static constexpr std::size_t kPanelDepth = 1024;  // 256 KiB in all, for the second-level cache
  static constexpr std::size_t kBlockRows = 6;

  // Processors with 16 lanes have 32 vector registers. The others may have only 16.
  static constexpr std::size_t BlockVectors(std::size_t lanes) { return lanes >= 16 ? 4 : 2; }

  CpuBlocking(std::size_t n, std::size_t threads);

  std::size_t panels;
  std::size_t strip_rows;
  std::size_t strips;
};

}  // namespace clgauge::reference::matmul
