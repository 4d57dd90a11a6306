#include "model/element_type.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <CL/cl_half.h>
#include <fmt/format.h>

namespace clgauge {
namespace {

using Kind = NumberType::Kind;

// By the logarithm of their size.
constexpr std::array<std::string_view, 4> kIntegerNames{"char", "short", "int", "long"};
constexpr std::array<std::string_view, 4> kFloatingNames{"", "half", "float", "double"};

struct Half {
  Half() = default;
  explicit Half(double value) : bits(cl_half_from_double(value, CL_HALF_RTE)) {}
  explicit operator double() const { return cl_half_to_float(bits); }

  cl_half bits;
};

// Calls `visit` with a value of the host's type for `type`.
template <typename Visit>
auto WithHostType(NumberType type, Visit visit) {
  if (type.is_floating()) {
    if (type.bytes == sizeof(float)) return visit(float{});
    return type.bytes == sizeof(double) ? visit(double{}) : visit(Half{});
  }
  const bool is_signed = type.kind == Kind::kSigned;
  switch (type.bytes) {
    case 1:
      return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2:
      return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4:
      return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default:
      return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
  }
}

}  // namespace

std::string NumberType::Name() const {
  const auto& names = is_floating() ? kFloatingNames : kIntegerNames;
  return fmt::format("{}{}", kind == Kind::kUnsigned ? "u" : "", names.at(std::countr_zero(bytes)));
}

bool NumberType::Holds(ExactNumber value) const {
  if (is_floating()) return true;
  const auto half_range = static_cast<ExactNumber>(std::uint64_t{1} << (8 * bytes - 1));
  return kind == Kind::kSigned ? value >= -half_range && value < half_range
                               : value >= 0 && value < 2 * half_range;
}

std::vector<Field> ElementType::AllFields() const {
  if (!is_struct()) return {fields.at("")};
  return members.empty() ? std::vector{Field{{Kind::kUnsigned, 1}, bytes}} : members;
}

std::optional<ElementType> BuiltInType(std::string_view name) {
  static const auto types_by_name = [] {
    std::map<std::string, ElementType, std::less<>> types;
    for (const Kind kind : {Kind::kSigned, Kind::kUnsigned, Kind::kFloating}) {
      for (std::size_t bytes = kind == Kind::kFloating ? 2 : 1; bytes <= 8; bytes *= 2) {
        for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
          const NumberType number{kind, bytes};
          const std::string full_name = number.Name() + (lanes == 1 ? "" : std::to_string(lanes));
          types[full_name] = {full_name, bytes * std::bit_ceil(lanes), {{"", {number, lanes}}}};
        }
      }
    }
    return types;
  }();
  const auto found = types_by_name.find(name);
  return found == types_by_name.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Numbers::ByteOffset(std::size_t index) const {
  const std::size_t first = field_.offset;
  if (field_.lanes * field_.number.bytes == element_bytes_) return first + index * field_.number.bytes;
  return first + index / field_.lanes * element_bytes_ + index % field_.lanes * field_.number.bytes;
}

double Numbers::Get(std::size_t index) const {
  return WithHostType(type(), [&](auto stored) {
    std::memcpy(&stored, Address(index), sizeof stored);
    return static_cast<double>(stored);
  });
}

void Numbers::Set(std::size_t index, double value) const {
  WithHostType(type(), [&]<typename T>(T stored) {
    stored = static_cast<T>(std::integral<T> ? std::floor(value) : value);
    std::memcpy(Address(index), &stored, sizeof stored);
  });
}

ExactNumber Numbers::GetExact(std::size_t index) const {
  if (!type().is_long()) return Get(index);
  std::uint64_t bits = 0;
  std::memcpy(&bits, Address(index), sizeof bits);
  if (type().kind == Kind::kUnsigned) return static_cast<ExactNumber>(bits);
  return static_cast<ExactNumber>(static_cast<std::int64_t>(bits));
}

void Numbers::SetExact(std::size_t index, ExactNumber value) const {
  if (!type().is_long()) return Set(index, static_cast<double>(value));
  const std::uint64_t bits = value < 0
                                 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(value)))
                                 : static_cast<std::uint64_t>(value);
  std::memcpy(Address(index), &bits, sizeof bits);
}

}  // namespace clgauge
