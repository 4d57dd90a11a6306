#pragma once

#include <string>
#include <vector>

#include "description/source_outline.h"
#include "execute/device_context.h"
#include "model/element_type.h"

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

// Asks the device's compiler about a user's program.
class Inspector {
 public:
  // Builds it. Throws UsageError with the compiler's message.
  Inspector(DeviceContext& context, Program program);

  // With the option that keeps the arguments' names, so that the rows share this build.
  const Program& program() const { return program_; }
  const std::vector<Signature>& kernels() const { return kernels_; }
  const SourceOutline& outline() const { return outline_; }

  // The layout of a type, through any typedefs, with those fields if it is a struct. Throws
  // opencl::BuildFailure if there is no such type, or if a field is missing or holds no number.
  ElementType TypeOf(const std::string& name, const std::vector<std::string>& fields) const;

 private:
  ElementType Probe(const std::string& name, const std::vector<std::string>& fields) const;

  DeviceContext* context_;
  Program program_;
  opencl::Source source_;
  SourceOutline outline_;
  std::vector<Signature> kernels_;
  mutable std::map<std::pair<std::string, std::vector<std::string>>, ElementType> types_;
};

}  // namespace clgauge
