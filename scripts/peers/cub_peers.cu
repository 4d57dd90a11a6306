// CUB's histogram over uneven bins and its sum, behind C functions for cuda_peers.py. All pointers are the
// device's.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>

// Without `scratch`, each only sets the number of bytes that it needs. They return CUDA's status.
extern "C" int histogram(void* scratch, size_t* scratch_bytes, const float* values, int count,
                         const float* edges, int bins, unsigned* counts) {
  return cub::DeviceHistogram::HistogramRange(scratch, *scratch_bytes, values, counts, bins + 1, edges,
                                              count);
}

extern "C" int sum(void* scratch, size_t* scratch_bytes, const float* values, int count, float* total) {
  return cub::DeviceReduce::Sum(scratch, *scratch_bytes, values, total, count);
}
