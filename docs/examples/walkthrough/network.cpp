// Passes a matrix through the layers of a small neural network, slowly. Usage: network SIZE LAYERS
#define CL_HPP_ENABLE_EXCEPTIONS 1
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <CL/opencl.hpp>

namespace {

cl::Kernel BuildDense() {
  std::string source;
  std::getline(std::ifstream("dense.cl"), source, '\0');
  return {cl::Program(source, true), "dense"};
}

void Apply(const cl::Buffer& weights, const cl::Buffer& in, const cl::Buffer& out, int n) {
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> dense(BuildDense());
  dense(cl::EnqueueArgs(cl::NDRange(n, n)), in, weights, out, n);
  cl::finish();
}

}  // namespace

int main(int argc, char** argv) try {
  const int n = argc > 1 ? std::atoi(argv[1]) : 384;
  const int layers = argc > 2 ? std::atoi(argv[2]) : 20;
  std::vector<float> values(static_cast<std::size_t>(n) * n);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(i % 7) / static_cast<float>(3 * n);

  const cl::Buffer weights(values.begin(), values.end(), true);
  cl::Buffer in(values.begin(), values.end(), false);
  cl::Buffer out(CL_MEM_READ_WRITE, values.size() * sizeof(float));
  for (int layer = 0; layer < layers; ++layer) {
    Apply(weights, in, out, n);
    std::swap(in, out);
  }
  cl::copy(in, values.begin(), values.end());
  std::printf("sum %.4g\n", std::accumulate(values.begin(), values.end(), 0.0));
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with %d\n", error.what(), error.err());
  return 1;
}
