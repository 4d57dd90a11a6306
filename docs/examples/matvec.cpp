#include <cstddef>
#include <numeric>

#include <oneapi/tbb/parallel_for.h>

// The kernel's name and arguments. transform_reduce may add in any order, so the compiler can use vectors.
// NOLINTNEXTLINE(readability-identifier-naming): it has the kernel's name
void matvec(const float* a, const float* x, float* y, int n) {
  tbb::parallel_for(0, n,
                    [=](std::ptrdiff_t row) { y[row] = std::transform_reduce(x, x + n, a + row * n, 0.0F); });
}
