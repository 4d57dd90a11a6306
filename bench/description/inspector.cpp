#include "description/inspector.h"

#include <algorithm>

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
  return {kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index), type, kind, is_read_only};
}

Signature SignatureOf(const cl::Kernel& kernel, const cl::Device& device) {
  Signature signature{.name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()};
  for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
    signature.parameters.push_back(ParameterOf(kernel, index));
  }
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[0] != 0) signature.required_local = {required[0], required[1], required[2]};
  return signature;
}

Program WithArgumentInfo(Program program) {
  program.options = Trim(program.options + " -cl-kernel-arg-info");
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

Inspector::Inspector(DeviceContext& context, Program program)
    : context_(&context),
      program_(WithArgumentInfo(std::move(program))),
      source_(context.SourceOf(program_)),
      outline_(source_.text, source_.options) {
  try {
    opencl::Session& session = context.session();
    const cl::Program& built = session.Build(source_);
    if (built.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) throw opencl::BuildFailure("it defines no kernel");
    for (const std::string& name : Split(built.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';')) {
      kernels_.push_back(SignatureOf(cl::Kernel(built, name.c_str()), session.device()));
    }
  } catch (const opencl::BuildFailure& failure) {
    throw UsageError("{}: {}", Join(program_.files, ", "), failure.what());
  } catch (const cl::Error& error) {
    throw UsageError("{}: {}", Join(program_.files, ", "), opencl::Describe(error));
  }
}

ElementType Inspector::TypeOf(const std::string& name, const std::vector<std::string>& fields) const {
  if (const auto built_in = BuiltInType(name); built_in && fields.empty()) return *built_in;
  const std::pair key(name, fields);
  if (types_.contains(key)) return types_.at(key);
  if (!fields.empty() || outline_.StructFields(name)) return types_[key] = Probe(name, fields);
  try {
    return types_[key] = Probe(name, {""});
  } catch (const opencl::BuildFailure&) {
    return types_[key] = Probe(name, {});  // it has no arithmetic, so it is a struct after all
  }
}

ElementType Inspector::Probe(const std::string& name, const std::vector<std::string>& fields) const {
  std::string statements;
  for (const std::string& field : fields) {
    statements += fmt::format(kProbeField, field.empty() ? "" : "." + field);
  }
  opencl::Session& session = context_->session();
  const opencl::Source probe{source_.text + fmt::format(kProbeKernel, name, statements), source_.options};
  cl::Kernel kernel(session.Build(probe), "clgauge_probe");

  std::vector<cl_uint> facts(1 + kFactsPerField * fields.size());
  const std::size_t bytes = facts.size() * sizeof(cl_uint);
  const cl::Buffer buffer(session.context(), CL_MEM_WRITE_ONLY, bytes);
  kernel.setArg(0, buffer);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  session.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, facts.data());

  ElementType type{.name = name, .bytes = facts[0]};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    type.fields[fields[i]] = FieldFrom(std::span(facts).subspan(1 + i * kFactsPerField));
  }
  return type;
}

}  // namespace clgauge
