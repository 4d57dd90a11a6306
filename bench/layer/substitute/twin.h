#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "layer/objects/launch.h"
#include "layer/substitute/substitution.h"

// The layer leaves the program's own objects alone, and keeps a hidden twin of each. It never compiles.
namespace clgauge::layer {

// The tuned programs that stand beside one of the program's.
class TwinPrograms {
 public:
  // Loads it at the first call. Null if the driver refuses the binary.
  cl_program Of(const Match& match, cl_context context, cl_device_id device);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::size_t, cl_device_id>, OwnedProgram> programs_;
};

// A kernel object of the layer's, which is given the arguments of one of the program's.
class Replica {
 public:
  Replica(cl_program program, const std::string& name);

  cl_kernel handle() const { return kernel_.get(); }  // null if there is no such kernel

  // Sets those that have changed since the last call. Returns whether the driver took them.
  bool CopyArguments(const KernelObject& object);
  bool SetArguments(const contract::LaunchRule& rule, const std::vector<std::int64_t>& values);

 private:
  OwnedKernel kernel_;
  std::vector<std::uint64_t> versions_;
};

// The twin of one kernel object, on one device. One thread uses it at a time.
class Twin {
 public:
  Twin(cl_kernel original, const KernelObject& object, cl_device_id device);

  cl_device_id device() const { return device_; }

  // Launches a tuned kernel, or else the original.
  cl_int Enqueue(const Launch& launch, const KernelObject& object);

 private:
  // What the driver would hold against the original's launch.
  struct Shape {
    contract::NdRange::Sizes local{};
    std::size_t local_bytes = 0;
    bool operator==(const Shape&) const = default;
  };

  struct Decision {
    std::uint64_t version = 0;  // of the arguments
    contract::NdRange range;
    std::optional<Refusal> refusal;
    contract::Choice choice;
    bool is_set = false;  // the tier's kernel has its arguments
  };

  void Decide(const contract::NdRange& range, const KernelObject& object);
  void NoteFailedCondition(const contract::Call& call);
  Shape ShapeOf(const contract::NdRange& range) const;
  bool IsValid(const Shape& shape) const;
  bool EnqueueTuned(const Launch& launch, const KernelObject& object);

  cl_device_id device_;
  Match match_;
  const contract::Contract& contract_;
  Usage& usage_;
  cl_program program_ = nullptr;  // its ProgramObject keeps it
  std::vector<Replica> tiers_;

  // The original's limits.
  contract::NdRange::Sizes most_local_{};
  contract::NdRange::Sizes required_local_{};
  std::size_t most_group_size_ = 0;
  std::size_t most_local_bytes_ = 0;  // for its arguments
  std::vector<Shape> proven_shapes_;  // beyond them, and launched all the same

  std::vector<contract::CallArgument> arguments_;
  std::optional<Decision> decision_;
};

// Those of one kernel object.
class Twins {
 public:
  // Loads the twin for each of its program's devices, unless this thread is in a callback.
  Twins(cl_kernel original, const KernelObject& object);

  cl_int Enqueue(const Launch& launch, const KernelObject& object);

 private:
  Twin* TwinFor(cl_kernel original, const KernelObject& object, cl_device_id device);

  std::atomic<bool> is_busy_ = false;
  std::vector<std::unique_ptr<Twin>> twins_;
};

}  // namespace clgauge::layer
