// With an argument's value the compiler can unroll a loop, divide by multiplying, and fold offsets into
// addresses. The parameter stays, unused.
#include <algorithm>
#include <bit>
#include <cmath>
#include <variant>

#include "source/nest/definitions.h"
#include "source/nest/effects.h"
#include "source/nest/hazards.h"
#include "source/schedules/scheduling.h"
#include "support/text.h"

namespace clgauge::source::nest {
namespace {

// The last line at which a parameter bounds a loop, divides, or is handed to a helper or an exponent.
std::optional<Line> CostlyUseOf(const Expr& parameter, const Block& body, const Definitions& definitions) {
  const auto names = [&](const Expr& part) { return part && Mentions(definitions.Resolve(part), parameter); };
  const auto is_costly = [&](const Expr& part) {
    if (part.Is(Op::kCall) && part->number != 0) return names(part);
    return (part.Is(Op::kBinary, "/") || part.Is(Op::kBinary, "%") || part.Is(Op::kCall, "pow")) &&
           names(part[1]);
  };
  std::optional<Line> line;
  Visit(body, [&](const Stmt& one) {
    const bool bounds = one.Is(Kind::kLoop);
    if (std::ranges::any_of(
            PartsOf(one), [&](const Expr& part) { return bounds ? names(part) : AnyPart(part, is_costly); }))
      line = one.line;
  });
  return line;
}

// Null for a float that has no literal.
Expr ConstantWithBits(std::int64_t bits, const Type& type) {
  if (type.is_integer()) return Integer(bits, type);
  if (!(type == kFloat)) return {};
  const auto value = std::bit_cast<float>(static_cast<std::int32_t>(bits));
  return std::isnormal(value) || value == 0 ? Literal(fmt::format("{:#}f", value), type) : Expr();
}

void FixArguments(Scheduling& scheduling, const Specialise& parameters) {
  Kernel& kernel = scheduling.kernel;
  RequireNoLockstep(kernel);
  const Definitions definitions(kernel.body);
  Block constants;
  Substitution fixed;
  std::vector<std::string> names;
  bool has_others = false;
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    Expr& parameter = kernel.parameters[index];
    const Type type = parameter.type().Plain();
    if (!type.is_scalar() || !Mentions(kernel.body, parameter)) continue;
    const std::optional<Line> costly = CostlyUseOf(parameter, kernel.body, definitions);
    const contract::Expression given = type.kind == Type::Kind::kUnsigned ? contract::UnsignedArgument(index)
                                                                          : contract::SignedArgument(index);
    const std::optional<std::int64_t> bits = scheduling.GreatestOf(given);
    const Expr value = bits ? ConstantWithBits(*bits, type) : Expr();
    if (!value || (!costly && !(parameters.takes_all && type.is_integer())) ||
        !scheduling.TryRequire({contract::Equals{given, *bits}}))
      continue;
    has_others = has_others || !costly;
    if (costly) scheduling.line = costly;
    names.push_back(parameter->text);
    fixed[parameter] = Declare(constants, parameter->text, value);
    parameter = Variable("given_" + parameter->text, type);
  }
  if (names.empty() || parameters.takes_all != has_others)
    throw Decline("it has no argument that is worth fixing");
  constants.front().comment = "As the host passes them, for the compiler to build on.";
  Append(constants, Substitute(std::move(kernel.body), fixed));
  kernel.body = std::move(constants);
  scheduling.summary = fmt::format("make {} constant", Listed(names));
}

const Registration kFixArguments(FixArguments);

}  // namespace
}  // namespace clgauge::source::nest
