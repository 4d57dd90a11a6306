#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "opencl/discovery.h"
#include "opencl/session.h"
#include "source/client.h"
#include "tests/common/program.h"

namespace clgauge::test {

using Rewrite = std::function<analysis::Experiments(const analysis::Subject&)>;
using Words = std::vector<std::uint32_t>;

inline constexpr std::size_t kBins = 8;
inline constexpr std::size_t kWords = 4096;
inline constexpr std::size_t kSide = 32;

// What every kernel here takes. `in` and `mine` have random words, `reals` small whole numbers, and `n` is 5.
// `picture` has the same numbers as `reals`, four to a pixel.
inline const std::string kParameters =
    "global uint* in, global uint* bins, global uint* out, int n, global uint* mine, global const float* "
    "reals, global float* sums, read_only image2d_t picture";

// Rewrites kernels and runs them on the device.
class Bench {
 public:
  // Launches each of the kernels in this shape.
  static Workload WorkloadOf(const std::string& text, const std::vector<std::string>& kernels,
                             const Launch& shape) {
    Workload workload;
    workload.procedure.program = {.files = {"k.cl"}, .texts = {{"k.cl", text}}};
    for (const auto& [name, count] : kCounts) {
      workload.problem.buffers.push_back({.name = name, .type = *BuiltInType("uint"), .count = count});
    }
    workload.problem.buffers.push_back({.name = "picture",
                                        .type = *BuiltInType("float4"),
                                        .count = kSide * kSide,
                                        .image = ImageShape{kSide, kSide, CL_RGBA, CL_FLOAT}});
    for (const std::string& kernel : kernels) {
      Launch launch = shape;
      launch.kernel = kernel;
      if (launch.arguments.empty())
        launch.arguments = {"in", "bins", "out", Int(5), "in", "reals", "sums", "picture"};
      workload.procedure.steps.emplace_back(launch);
    }
    return workload;
  }

  static const std::string& TextOf(const Workload& workload) {
    const Program& program = workload.procedure.program;
    return program.texts.at(program.files.front());
  }

  const Device& device() const { return found_.facts; }

  // For a device of this type, which decides the variants.
  analysis::Experiments Variants(const Rewrite& rewrite, const Workload& workload, const std::string& kernel,
                                 DeviceType type) {
    Device device = found_.facts;
    device.type = type;
    const auto front_end =
        front_ends_.try_emplace(type, device, ProgramPath().parent_path() / "clgauge-source").first;
    return rewrite({workload, device, kernel, front_end->second});
  }

  // The words of all buffers after the kernel's launch.
  Words Run(const Workload& workload, const std::string& kernel) {
    const Launch& launch = *analysis::LaunchesOf(workload, kernel).at(0);
    // Oclgrind cannot run all that its optimiser makes.
    const std::string options =
        workload.procedure.program.options + (found_.facts.is_simulator ? " -w -cl-opt-disable" : " -w");
    if (!programs_.contains(TextOf(workload)))
      programs_[TextOf(workload)] = session_.Build({TextOf(workload), options});
    cl::Kernel object(programs_.at(TextOf(workload)), kernel.c_str());
    std::map<std::string, cl::Buffer> buffers;
    for (const auto& [name, count] : kCounts) {
      Words words = ContentsOf(name, count);
      buffers[name] =
          cl::Buffer(session_.context(), CL_MEM_COPY_HOST_PTR, count * sizeof words[0], words.data());
    }
    Words pixels = ContentsOf("reals", kWords);
    const cl::Image2D picture(session_.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                              {CL_RGBA, CL_FLOAT}, kSide, kSide, 0, pixels.data());
    for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
      const Argument& argument = launch.arguments[index];
      if (const auto* name = std::get_if<std::string>(&argument))
        object.setArg(index, *name == "picture" ? cl::Memory(picture) : cl::Memory(buffers.at(*name)));
      if (const auto* value = std::get_if<Scalar>(&argument))
        object.setArg(index, value->bytes.size(), value->bytes.data());
      if (const auto* memory = std::get_if<LocalMemory>(&argument))
        object.setArg(index, cl::Local(memory->bytes));
    }
    session_.queue().enqueueNDRangeKernel(object, RangeOf(launch.offset), RangeOf(launch.global),
                                          RangeOf(launch.local));
    Words words;
    for (const auto& [name, count] : kCounts) {
      words.resize(words.size() + count);
      session_.queue().enqueueReadBuffer(buffers.at(name), CL_TRUE, 0, count * sizeof words[0],
                                         &words[words.size() - count]);
    }
    return words;
  }

 private:
  static inline const std::map<std::string, std::size_t> kCounts{
      {"in", kWords}, {"bins", kBins}, {"out", kWords}, {"reals", kWords}, {"sums", kWords}};

  static Words ContentsOf(const std::string& name, std::size_t count) {
    constexpr std::size_t kSorted = 16;
    Words words(count);
    for (std::size_t i = 0; i < count; ++i) {
      words[i] = static_cast<std::uint32_t>(RandomBits(Hash(name), i));
      const std::size_t small = i < kSorted ? i * 2 / 3 : words[i] % 11;
      if (name == "reals" || name == "sums")
        words[i] = std::bit_cast<std::uint32_t>(static_cast<float>(small) - 5);
    }
    return words;
  }

  static cl::NDRange RangeOf(const Extent& extent) {
    if (extent.empty()) return cl::NullRange;
    return extent.size() == 1 ? cl::NDRange(extent[0]) : cl::NDRange(extent[0], extent[1]);
  }

  static opencl::FoundDevice Find() {
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);  // or PoCL compiles anew for each shape of launch
    const char* selector = std::getenv("CLGAUGE_DEVICE");
    const opencl::Inventory inventory = opencl::FindDevices();
    return inventory.devices[opencl::ChooseDevice(inventory, selector == nullptr ? "" : selector)];
  }

  opencl::FoundDevice found_ = Find();
  opencl::Session session_{cl::Device(found_.id, true)};
  std::map<DeviceType, source::FrontEnd> front_ends_;
  std::map<std::string, cl::Program> programs_;
};

}  // namespace clgauge::test
