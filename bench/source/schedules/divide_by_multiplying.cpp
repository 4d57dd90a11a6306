// A division of integers takes dozens of steps. Where the host knows the divisor, it passes the reciprocal.
#include <utility>

#include "source/nest/definitions.h"
#include "source/schedules/scheduling.h"

namespace clgauge::source::nest {
namespace {

// With m = ceil(2^62 / d), x * m / 2^62 errs by less than x / 2^62, which for these d is below 1 / d.
constexpr std::int64_t kOne = std::int64_t{1} << 62;
constexpr std::int64_t kLargestDivisor = std::int64_t{1} << 30;

Expr Quotient(Scheduling& scheduling, const Expr& dividend, const Expr& reciprocal) {
  const bool is_signed = dividend.type() == kInt;
  const auto text = [&](const std::string& name) {
    if (!is_signed)
      return fmt::format(
          "uint {}(uint x, long reciprocal) {{ return mul_hi((ulong)x << 2, (ulong)reciprocal); }}", name);
    return fmt::format(
        "int {}(int x, long reciprocal) {{\n  uint quotient = mul_hi((ulong)abs(x) << 2, "
        "(ulong)reciprocal);\n  return x < 0 ? -quotient : quotient;\n}}",
        name);
  };
  const std::string name =
      scheduling.AddFunction(is_signed ? "divide_int" : "divide_uint",
                             "x / d, exactly, where the reciprocal is 2^62 / d rounded up.", text);
  return Expr({Op::kCall, dividend.type().Plain(), {dividend, reciprocal}, name, 1});
}

void DivideByMultiplying(Scheduling& scheduling, const Reciprocals& /*parameters*/) {
  if (!scheduling.device().has_full_arithmetic) throw Decline("the device may lack 64-bit integers");
  const Definitions definitions(scheduling.kernel.body);
  Line line;
  const Replacer multiply = [&](const Expr& part) -> Expr {
    const bool divides = part.Is(Op::kBinary, "/") || part.Is(Op::kBinary, "%");
    if (!divides || !(part.type() == kInt || part.type() == kUint)) return {};
    std::vector<contract::Condition> needs;
    const auto divisor = scheduling.OnHost(definitions.Resolve(part[1]), needs);
    if (!divisor || divisor->is_constant()) return {};
    needs.insert(needs.end(), {contract::AtMost{1, *divisor}, contract::AtMost{*divisor, kLargestDivisor}});
    if (!scheduling.TryRequire(needs)) return {};
    const std::string name = Unconverted(part[1]).Is(Op::kVariable) ? Unconverted(part[1])->text + '_' : "";
    const Expr dividend = Replace(part[0], multiply);
    const Expr quotient = Quotient(
        scheduling, dividend, scheduling.AddArgument(name + "reciprocal", CeilDiv(kOne, *divisor), kLong));
    scheduling.line = line;
    return part->text == "/" ? quotient : dividend - quotient * part[1];
  };
  scheduling.kernel.body = Rewrite(scheduling.kernel.body, [&](Stmt one) {
    line = one.line;
    return Replace(Block{std::move(one)}, multiply);
  });
  if (!scheduling.line) throw Decline("it divides no int by a value that the host knows");
  scheduling.summary = "multiply by a reciprocal in place of dividing integers";
}

const Registration kDivideByMultiplying(DivideByMultiplying);

}  // namespace
}  // namespace clgauge::source::nest
