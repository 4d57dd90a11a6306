// The libraries are loaded by the rows that use them. Linked in, they would slow the start of every command,
// and OpenBLAS would have chosen its kernel before main().

#include <cstdlib>

#include <dlfcn.h>
#ifdef CLGAUGE_OPENBLAS
#include <cblas.h>
#endif
#ifdef CLGAUGE_CLBLAST
#include <clblast_c.h>
#endif

#include "families/matmul.h"
#include "reference/parallel.h"

namespace clgauge::families::matmul {
namespace {

// The library stays loaded. Throws Unsupported.
template <typename Function>
Function* Load(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) throw Unsupported("needs a library that does not load: {}", dlerror());
  return reinterpret_cast<Function*>(function);
}

#ifdef CLGAUGE_CLBLAST
Method Clblast(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  const auto sgemm =
      Load<decltype(CLBlastSgemmWithTempBuffer)>("libclblast.so.1", "CLBlastSgemmWithTempBuffer");
  const auto prepare = [sgemm, n](const DriverObjects& objects) {
    return [sgemm, n, queue = objects.queue, buffers = objects.buffers]() mutable {
      const CLBlastStatusCode status =
          sgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, buffers.at("a"), 0,
                n, buffers.at("b"), 0, n, 0, buffers.at("c"), 0, n, &queue, nullptr, buffers.at("padded"));
      if (status != CLBlastSuccess) throw Error("CLBlast failed with status {}", static_cast<int>(status));
    };
  };
  // Room for all three matrices, padded to its largest tiles, so that it allocates nothing while it is timed.
  const std::size_t padded = n + 256;
  return {.buffers = {Scratch<float>("padded", 3 * padded * padded)}, .steps = {DriverCalls{prepare}}};
}
#endif

#ifdef CLGAUGE_OPENBLAS
// OpenBLAS chooses by the processor's model, and gives one that it does not know a kernel from 2004.
void ChooseKernelByInstructionSet() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) {
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 1);
  } else if (__builtin_cpu_supports("avx2")) {
    setenv("OPENBLAS_CORETYPE", "Haswell", 1);
  }
#endif
}

Method Openblas(const Point& at, const Device& /*device*/) {
  constexpr const char* kLibrary = "libopenblas.so.0";
  ChooseKernelByInstructionSet();
  const auto set_threads = Load<decltype(openblas_set_num_threads)>(kLibrary, "openblas_set_num_threads");
  const auto kernel_name = Load<decltype(openblas_get_corename)>(kLibrary, "openblas_get_corename");
  const auto sgemm = Load<decltype(cblas_sgemm)>(kLibrary, "cblas_sgemm");
  set_threads(static_cast<int>(reference::ThreadCount()));

  Method method = HostMethod([sgemm, n = static_cast<blasint>(at.Size("n"))](const Arrays& buffers) {
    sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, buffers.In<float>("a").data(), n,
          buffers.In<float>("b").data(), n, 0, buffers.Out<float>("c").data(), n);
  });
  method.label = fmt::format("{} kernel", kernel_name());
  return method;
}
#endif

}  // namespace

std::vector<Variant> Peers() {
  return {
#ifdef CLGAUGE_CLBLAST
      {"clblast",
       "CLBlast's SGEMM on the same device, with the parameters that it ships.",
       Clblast,
       {},
       IsSmallOrOnGpu},
#endif
#ifdef CLGAUGE_OPENBLAS
      {"openblas", "OpenBLAS's SGEMM on all threads, with its kernel for the host's widest vectors.",
       Openblas},
#endif
  };
}

}  // namespace clgauge::families::matmul
