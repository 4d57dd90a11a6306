// CUB's histogram over uneven bins, behind a C function for cuda_peers.py. All pointers are the device's.
#include <cub/device/device_histogram.cuh>

// Without `scratch`, only sets the number of bytes that it needs. Returns CUDA's status.
extern "C" int histogram(void* scratch, size_t* scratch_bytes, const float* values, int count,
                         const float* edges, int bins, unsigned* counts) {
  return cub::DeviceHistogram::HistogramRange(scratch, *scratch_bytes, values, counts, bins + 1, edges,
                                              count);
}
