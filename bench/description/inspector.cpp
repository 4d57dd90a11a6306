#include "description/inspector.h"

#include <algorithm>
#include <optional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "description/description.h"
#include "description/wording.h"
#include "opencl/kernels.h"
#include "opencl/session.h"
#include "support/text.h"

namespace clgauge {
namespace {

using Kind = Parameter::Kind;

// Drivers name typedefs and structs, but do not resolve them. This kernel does: -1 / 2 leaves a top byte of
// 0 in a signed integer, 0x7f in an unsigned one, and a sign bit in a floating-point number.
constexpr std::string_view kProbeKernel = R"(
#line 1 "the description's types"
__kernel void clgauge_probe(__global uint* clgauge_facts) {{
  {0} clgauge_a, clgauge_b;
  *clgauge_facts++ = sizeof(clgauge_a);
{1}}}
)";
constexpr std::string_view kProbeField = R"(  clgauge_a{0} = -1;
  clgauge_b{0} = 2;
  clgauge_a{0} = clgauge_a{0} / clgauge_b{0};
  *clgauge_facts++ = (uchar*)&clgauge_a{0} - (uchar*)&clgauge_a;
  *clgauge_facts++ = vec_step(clgauge_a{0});
  *clgauge_facts++ = sizeof(clgauge_a{0}) / vec_step(clgauge_a{0});
  *clgauge_facts++ = ((uchar*)&clgauge_a{0})[sizeof(clgauge_a{0}) / vec_step(clgauge_a{0}) - 1];
)";
constexpr std::size_t kFactsPerField = 4;

// No query lists a struct's members, but an initialiser without inner braces reaches each number in turn.
// The bytes of a struct of 1s and of one of -1s then show where each number stands, and of what type it is.
constexpr std::size_t kMostMemberBytes = 1024;
constexpr std::string_view kProbeLayout = R"(
#line 1 "the description's types"
typedef struct {{ {0} value; char rest[{1}]; }} clgauge_padded;
__constant clgauge_padded clgauge_ones = {{{2}}};
__constant clgauge_padded clgauge_minus_ones = {{{3}}};
__kernel void clgauge_probe(__global uint* clgauge_facts) {{
  *clgauge_facts++ = sizeof({0});
  *clgauge_facts++ = __builtin_classify_type(clgauge_ones.value);
  for (int i = 0; i < {1}; ++i) {{
    clgauge_facts[i] = ((__constant volatile uchar*)&clgauge_ones)[i];
    clgauge_facts[{1} + i] = ((__constant volatile uchar*)&clgauge_minus_ones)[i];
  }}
}}
)";
constexpr cl_uint kStructClass = 12;
constexpr cl_uint kUnionClass = 13;

// The number that starts at `at`, if any does. Integers count as signed, since both kinds look the same.
std::optional<NumberType> NumberAt(std::span<const cl_uint> ones, std::span<const cl_uint> minus_ones,
                                   std::size_t at) {
  using enum NumberType::Kind;
  const auto reads = [&](std::span<const cl_uint> bytes, NumberType type, double value) {
    if (at + type.bytes > bytes.size()) return false;
    const HostArray stored(type.bytes);
    Numbers(stored, type.bytes, {type}).Set(0, value);
    return std::ranges::equal(stored.As<cl_uchar>(), bytes.subspan(at, type.bytes));
  };
  for (const NumberType type : {NumberType{kSigned, 8},
                                {kSigned, 4},
                                {kSigned, 2},
                                {kSigned, 1},
                                {kFloating, 8},
                                {kFloating, 4},
                                {kFloating, 2}}) {
    if (reads(ones, type, 1) && reads(minus_ones, type, -1)) return type;
  }
  return std::nullopt;
}

// Bytes that cannot be told to be padding count as numbers of their own.
std::vector<Field> MembersFrom(std::span<const cl_uint> ones, std::span<const cl_uint> minus_ones,
                               std::size_t bytes, bool gaps_are_padding) {
  std::vector<Field> members;
  for (std::size_t at = 0; at < bytes;) {
    std::optional<NumberType> number = NumberAt(ones, minus_ones, at);
    if (!number && gaps_are_padding && at < ones.size() && ones[at] == 0) {
      ++at;
      continue;
    }
    const Field field{number.value_or(NumberType{NumberType::Kind::kUnsigned, 1}), 1, at};
    if (!members.empty() && members.back().Lane(members.back().lanes) == field) {
      ++members.back().lanes;
    } else {
      members.push_back(field);
    }
    at += field.number.bytes;
  }
  return members;
}

Field FieldFrom(std::span<const cl_uint> facts) {
  using enum NumberType::Kind;
  const cl_uint top_byte = facts[3];
  const NumberType::Kind integer = top_byte == 0 ? kSigned : kUnsigned;
  return {
      .number = {top_byte >= 0x80 ? kFloating : integer, facts[2]}, .lanes = facts[1], .offset = facts[0]};
}

Kind KindOf(const cl::Kernel& kernel, cl_uint index, const std::string& type) {
  if (type == "sampler_t") return Kind::kSampler;
  if (kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE)
    return Kind::kImage;
  switch (kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      return Kind::kGlobal;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      return Kind::kConstant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      return Kind::kLocal;
    default:
      return Kind::kValue;
  }
}

Parameter ParameterOf(const cl::Kernel& kernel, cl_uint index) {
  const std::string spelled = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  const std::string type = Trim(spelled.substr(0, spelled.rfind('*')));
  const Kind kind = KindOf(kernel, index, type);
  const bool is_read_only =
      kind == Kind::kConstant ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
      kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return {opencl::NameInSource(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index)), type, kind, is_read_only};
}

Signature SignatureOf(const cl::Kernel& kernel, const cl::Device& device) {
  Signature signature{.name = opencl::NameInSource(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>())};
  for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
    signature.parameters.push_back(ParameterOf(kernel, index));
  }
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[0] != 0) signature.required_local = {required[0], required[1], required[2]};
  return signature;
}

Program WithArgumentInfo(Program program) {
  constexpr const char* kOption = "-cl-kernel-arg-info";
  if (!program.options.ends_with(kOption)) program.options = Trim(program.options + " " + kOption);
  return program;
}

}  // namespace

std::string Parameter::Declaration() const {
  switch (kind) {
    case Kind::kGlobal:
      return fmt::format("__global {}{}* {}", is_read_only ? "const " : "", type, name);
    case Kind::kConstant:
      return fmt::format("__constant {}* {}", type, name);
    case Kind::kLocal:
      return fmt::format("__local {}* {}", type, name);
    case Kind::kImage:
      return fmt::format("{} {} {}", is_read_only ? "__read_only" : "__write_only", type, name);
    default:
      return fmt::format("{} {}", type, name);
  }
}

Field FieldAt(const Place& place, const ElementType& type, const std::string& name, std::size_t settings) {
  const auto field = type.fields.find(name);
  if (field == type.fields.end()) {
    throw DescriptionError(place, "{} is a struct; name its fields, as in {{ x = 1 }} or \"buffer.x\"",
                           type.name);
  }
  if (settings != 1 && settings != field->second.lanes) {
    throw DescriptionError(place, "{} values are given for {} of type {}", settings, field->second.lanes,
                           field->second.number.Name());
  }
  return field->second;
}

std::vector<std::uint32_t> RunProbe(DeviceContext& context, opencl::Source source, std::size_t words) {
  source.options += " -w";
  opencl::Session& session = context.session();
  cl::Kernel kernel(session.Build(source), "clgauge_probe");
  std::vector<std::uint32_t> facts(words);
  const cl::Buffer buffer(session.context(), CL_MEM_COPY_HOST_PTR, words * sizeof(cl_uint), facts.data());
  kernel.setArg(0, buffer);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  session.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, words * sizeof(cl_uint), facts.data());
  return facts;
}

Inspector::Inspector(DeviceContext& context, Program program)
    : context_(&context),
      program_(WithArgumentInfo(std::move(program))),
      source_(opencl::SourceOf(program_)) {
  try {
    opencl::Session& session = context.session();
    const cl::Program& built = session.Build(source_);
    for (const std::string& name : opencl::KernelNames(built)) {
      kernels_.push_back(SignatureOf(opencl::KernelNamed(built, name), session.device()));
    }
    if (kernels_.empty()) throw opencl::BuildFailure("it defines no kernel");
  } catch (const opencl::BuildFailure& failure) {
    throw opencl::BuildFailure("{}: {}", Join(program_.files, ", "), failure.what());
  } catch (const cl::Error& error) {
    throw opencl::BuildFailure("{}: {}", Join(program_.files, ", "), opencl::Describe(error));
  }
}

bool Inspector::TakesUnevenGroups() const {
  constexpr cl_device_info kNonUniformGroupSupport = 0x1065;
  const auto has = [&](std::string_view option) {
    return program_.options.find(option) != std::string::npos;
  };
  if (!has("-cl-std=CL") || has("-cl-std=CL1") || has("-cl-uniform-work-group-size")) return false;
  cl_bool is_supported =
      context_->device().opencl_version >= 200 ? CL_TRUE : CL_FALSE;  // before 3.0 it cannot be asked
  clGetDeviceInfo(context_->session().device()(), kNonUniformGroupSupport, sizeof is_supported, &is_supported,
                  nullptr);
  return is_supported == CL_TRUE;
}

ElementType Inspector::TypeOf(const std::string& name, const std::vector<std::string>& fields) const {
  if (const auto built_in = BuiltInType(name); built_in && fields.empty()) return *built_in;
  const std::pair key(name, fields);
  if (types_.contains(key)) return types_.at(key);
  if (fields.empty()) return types_[key] = ProbeLayout(name);
  ElementType type = ProbeFields(name, fields);
  type.members = TypeOf(name, {}).members;
  return types_[key] = type;
}

ElementType Inspector::TypeAt(const Place& place, const std::string& name,
                              const std::vector<std::string>& fields) const try {
  return TypeOf(name, fields);
} catch (const opencl::BuildFailure&) {
  if (fields.empty()) throw DescriptionError(place, "the source has no type '{}' of a known size", name);
  // The compiler does not say which field it refused, so they are tried one by one.
  for (std::size_t i = 0; i + 1 < fields.size(); ++i) TypeAt(place, name, {fields[i]});
  throw DescriptionError(place, "{} has no field '{}' that holds numbers", name, fields.back());
}

ElementType Inspector::ProbeFields(const std::string& name, const std::vector<std::string>& fields) const {
  std::string statements;
  for (const std::string& field : fields) {
    statements += fmt::format(kProbeField, field.empty() ? "" : "." + field);
  }
  const std::vector<cl_uint> facts =
      RunProbe(*context_, {source_.text + fmt::format(kProbeKernel, name, statements), source_.options},
               1 + kFactsPerField * fields.size());
  ElementType type{.name = name, .bytes = facts[0]};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    type.fields[fields[i]] = FieldFrom(std::span(facts).subspan(1 + i * kFactsPerField));
  }
  return type;
}

ElementType Inspector::ProbeLayout(const std::string& name) const try {
  const auto list_of = [](int value) {
    return fmt::to_string(fmt::join(std::vector(kMostMemberBytes, value), ","));
  };
  const std::string probe = fmt::format(kProbeLayout, name, kMostMemberBytes, list_of(1), list_of(-1));
  const std::vector<cl_uint> facts =
      RunProbe(*context_, {source_.text + probe, source_.options}, 2 + 2 * kMostMemberBytes);
  if (facts[1] != kStructClass && facts[1] != kUnionClass) return ProbeFields(name, {""});
  const std::size_t seen = std::min<std::size_t>(facts[0], kMostMemberBytes);
  // Only a union's first member is initialised, and the others may be longer.
  const std::vector<Field> members =
      MembersFrom(std::span(facts).subspan(2, seen), std::span(facts).subspan(2 + kMostMemberBytes, seen),
                  facts[0], !HasWord(source_.text, "union"));
  return {.name = name, .bytes = facts[0], .members = members};
} catch (const opencl::BuildFailure&) {
  // A compiler that is stricter about initialisers still tells a number from a struct, and its size.
  try {
    return ProbeFields(name, {""});
  } catch (const opencl::BuildFailure&) {
    return ProbeFields(name, {});
  }
}

}  // namespace clgauge
