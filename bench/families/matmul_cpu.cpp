#include <algorithm>

#include "families/matmul.h"
#include "families/reals.h"

namespace clgauge::families::matmul {

Method TunedForCpu(std::size_t n, const Device& device) {
  using Blocking = reference::matmul::CpuBlocking;
  const Blocking blocking(n, device.compute_units);
  const std::size_t width = VectorWidth<float>(device);
  const std::size_t depth =
      std::min(Blocking::kPanelDepth, device.local_memory_bytes / (Blocking::kPanelWidth * sizeof(float)));
  return {.program = {RealsOptions<float>(device, width) +
                          Defines({{"PANEL_WIDTH", Blocking::kPanelWidth},
                                   {"DEPTH", depth},
                                   {"BLOCK_ROWS", Blocking::kBlockRows},
                                   {"BLOCK_VECTORS", Blocking::BlockVectors(width)}}),
                      {"matmul_cpu.cl"}},
          .steps = {Launch{"multiply",
                           {blocking.panels, blocking.strips},
                           {1, 1},
                           {"a", "b", "c", Int(n), Int(blocking.strip_rows)}}}};
}

}  // namespace clgauge::families::matmul
