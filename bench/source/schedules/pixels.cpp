#include "source/schedules/pixels.h"

#include <optional>
#include <utility>

#include "source/nest/built_ins.h"

namespace clgauge::source::nest {
namespace {

constexpr std::int64_t kAddressingModes = 0xE;  // of a sampler's bits; 0 is CLK_ADDRESS_NONE

bool IsOneLane(const Expr& part) {
  return part.Is(Op::kMember) && part[0].type().is_vector() && part.type().is_scalar();
}

bool ReadsFlatImage(const Expr& part) {
  return IsCall(part, CallKind::kLoad) && part->text.starts_with("read_image") &&
         part[0].type().name.ends_with("image2d_t") && part->operands.back().type().count == 2;
}

// As arithmetic on numbers, as far as it goes, so that `(at + (int2)(dx, dy)).x` shows its shift.
Expr LaneOf(const Expr& vector, std::int64_t lane) {
  if (!vector.type().is_vector()) return vector;
  if (vector.Is(Op::kCall, "convert_float2")) return Cast(kFloat, LaneOf(vector[0], lane));
  const bool is_arithmetic =
      vector.Is(Op::kBinary, "+") || vector.Is(Op::kBinary, "-") || vector.Is(Op::kBinary, "*");
  const Type type = vector.type().WithLanes(1).Plain();
  if ((!is_arithmetic && !Clamps(vector)) || type.bytes < kInt.bytes)
    return Lane(vector, lane);  // C would widen it
  std::vector<Expr> operands;
  for (const Expr& operand : vector->operands) operands.push_back(Cast(type, LaneOf(operand, lane)));
  return Clamps(vector) ? Call(vector->text, type, std::move(operands))
                        : Binary(vector->text, operands[0], operands[1]);
}

Expr ByLanes(const Expr& value) {
  return Replace(value, [](const Expr& part) {
    return IsOneLane(part) ? LaneOf(ByLanes(part[0]), part->number / part.type().bytes) : Expr();
  });
}

std::optional<Pixel> PixelOf(const Kernel& kernel, const Expr& read, const Definitions& definitions) {
  const Expr& call = IsOneLane(read) ? read[0] : read;
  const Expr at = ByLanes(definitions.Resolve(call->operands.back()));
  Pixel pixel{read, call[0], List(at.type().Plain(), {LaneOf(at, 0), LaneOf(at, 1)}), true};
  if (const bool has_sampler = call->operands.size() == 3; has_sampler) {
    const auto sampler = kernel.samplers.find(call[1]);
    if (sampler == kernel.samplers.end()) return std::nullopt;
    pixel.needs_clamp = (sampler->second & kAddressingModes) == 0;
  }
  return pixel.needs_clamp && at.type().is_float() ? std::nullopt : std::optional(pixel);
}

}  // namespace

std::vector<Pixel> PixelsIn(const Kernel& kernel, const Block& block, const Definitions& definitions) {
  std::vector<Pixel> pixels;
  Replace(block, [&](const Expr& part) {  // which stops at the outermost part, and so at a channel
    if (!ReadsFlatImage(IsOneLane(part) ? part[0] : part)) return Expr();
    if (const std::optional<Pixel> pixel = PixelOf(kernel, part, definitions)) pixels.push_back(*pixel);
    return part;
  });
  return pixels;
}

Expr ReadWithin(const Pixel& pixel, const Expr& coordinates) {
  const Type& pair = coordinates.type();
  const Expr last = Binary("-", Call("get_image_dim", pair, {pixel.image}), Cast(pair, 1));
  return Replace(pixel.read, [&](const Expr& part) {
    if (!ReadsFlatImage(part)) return Expr();
    std::vector<Expr> operands = part->operands;
    operands.back() =
        pixel.needs_clamp ? Call("clamp", pair, {coordinates, Cast(pair, 0), last}) : coordinates;
    return WithOperands(part, std::move(operands));
  });
}

}  // namespace clgauge::source::nest
