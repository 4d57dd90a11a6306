#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "execute/device_context.h"
#include "model/element_type.h"
#include "model/place.h"

namespace clgauge {

struct Parameter {
  enum class Kind { kValue, kGlobal, kConstant, kLocal, kImage, kSampler };

  std::string name;
  std::string type;  // as the source spells it; for a pointer, what it points to
  Kind kind = Kind::kValue;
  bool is_read_only = false;

  bool takes_buffer() const {
    return kind == Kind::kGlobal || kind == Kind::kConstant || kind == Kind::kImage;
  }

  // In OpenCL C: "__global const float* in"
  std::string Declaration() const;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  Extent required_local;  // of three dimensions, or empty
};

// The type's field of that name, which is empty for a scalar or a vector. Throws DescriptionError, also
// unless `settings` is 1, which stands for all lanes, or the number of lanes.
Field FieldAt(const Place& place, const ElementType& type, const std::string& name, std::size_t settings = 1);

// Builds a kernel `clgauge_probe(global uint*)`, runs one work-item of it, and returns what that writes.
std::vector<std::uint32_t> RunProbe(DeviceContext& context, opencl::Source source, std::size_t words);

// Asks the device's compiler about a user's program.
class Inspector {
 public:
  // Builds it. Throws opencl::BuildFailure with the compiler's message.
  Inspector(DeviceContext& context, Program program);

  // With the option that keeps the arguments' names, so that the rows share this build.
  const Program& program() const { return program_; }
  const std::vector<Signature>& kernels() const { return kernels_; }

  // Whether a global size need not be a multiple of the local one: from OpenCL C 2.0 on, with some drivers.
  bool TakesUnevenGroups() const;

  // The layout of a type, through any typedefs, with those fields if it is a struct. Throws
  // opencl::BuildFailure if there is no such type, or if a field is missing or holds no number.
  ElementType TypeOf(const std::string& name, const std::vector<std::string>& fields) const;

  // TypeOf(), which throws DescriptionError at that place.
  ElementType TypeAt(const Place& place, const std::string& name,
                     const std::vector<std::string>& fields) const;

 private:
  ElementType ProbeFields(const std::string& name, const std::vector<std::string>& fields) const;
  ElementType ProbeLayout(const std::string& name) const;

  DeviceContext* context_;
  Program program_;
  opencl::Source source_;
  std::vector<Signature> kernels_;
  mutable std::map<std::pair<std::string, std::vector<std::string>>, ElementType> types_;
};

}  // namespace clgauge
