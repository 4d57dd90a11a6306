#include "source/nest/built_ins.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "support/text.h"

namespace clgauge::source::nest {
namespace {

// A name that ends in * stands for all that begin with it.
const std::vector<std::pair<CallKind, std::string_view>> kBuiltIns{
    {CallKind::kWorkItem,
     "get_global_id get_global_size get_global_offset get_local_id get_local_size get_group_id "
     "get_num_groups"},
    {CallKind::kExact,
     "abs abs_diff add_sat ceil clamp clz copysign fabs fdim floor fma fmax fmin fmod hadd ilogb ldexp logb "
     "mad24 mad_hi mad_sat max maxmag min minmag mul24 mul_hi nextafter popcount remainder rhadd rint rotate "
     "round sign step sub_sat trunc upsample bitselect convert_* as_*"},
    {CallKind::kRounded,
     "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi degrees erf "
     "erfc "
     "exp exp10 exp2 expm1 hypot lgamma log log10 log1p log2 mad mix pow pown powr radians rootn rsqrt sin "
     "sinh sinpi smoothstep sqrt tan tanh tanpi tgamma native_* half_*"},
    {CallKind::kPure,
     "all any cross distance dot length nan normalize select shuffle shuffle2 signbit isequal isnotequal "
     "isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal isordered "
     "isunordered fast_* get_image_*"},
    {CallKind::kLoad, "vload* read_image*"},
    {CallKind::kStore, "fract frexp lgamma_r modf remquo sincos vstore* write_image*"},
    {CallKind::kAtomic,
     "atomic_add atomic_sub atomic_inc atomic_dec atomic_min atomic_max atomic_and atomic_or atomic_xor "
     "atomic_xchg atomic_cmpxchg atom_*"}};

CallKind LookUp(std::string_view name) {
  for (const auto& [kind, names] : kBuiltIns) {
    for (const std::string& known : Split(names, ' ')) {
      if (known.ends_with('*') ? name.starts_with(known.substr(0, known.size() - 1)) : name == known)
        return kind;
    }
  }
  return CallKind::kUnknown;
}

}  // namespace

CallKind KindOfBuiltIn(std::string_view name) {
  static std::map<std::string, CallKind, std::less<>> seen;
  const auto found = seen.find(name);
  return found != seen.end() ? found->second : seen.emplace(name, LookUp(name)).first->second;
}

CallKind KindOf(const Expr& call) {
  if (call->number == 0) return KindOfBuiltIn(call->text);
  if (call.type() == kVoid) return CallKind::kStore;
  return MemoryOperandOf(call) ? CallKind::kLoad : CallKind::kPure;
}

bool IsCall(const Expr& expression, CallKind kind) {
  return expression.Is(Op::kCall) && KindOf(expression) == kind;
}

bool Clamps(const Expr& expression) {
  return expression.Is(Op::kCall, "clamp") || expression.Is(Op::kCall, "min") ||
         expression.Is(Op::kCall, "max");
}

bool HasEffects(const Expr& expression) {
  return expression.Is(Op::kCall) && KindOf(expression) >= CallKind::kStore;
}

Expr MemoryOperandOf(const Expr& call) {
  const auto found = std::ranges::find_if(call->operands, [](const Expr& operand) {
    return operand.type().is_pointer() || operand.type().space == Space::kImage;
  });
  return found == call->operands.end() ? Expr() : *found;
}

Expr WorkItem(std::string function, std::size_t dimension) {
  return Call(std::move(function), kSize, {dimension});
}

}  // namespace clgauge::source::nest
