#include "source/nest/type.h"

#include <map>

#include <fmt/format.h>

namespace clgauge::source::nest {
namespace {

std::string BareName(const Type& type) {
  static const std::map<std::int64_t, std::string> integers{
      {1, "char"}, {2, "short"}, {4, "int"}, {8, "long"}};
  static const std::map<std::int64_t, std::string> floats{{2, "half"}, {4, "float"}, {8, "double"}};
  if (!type.name.empty()) return type.name;
  if (!type.is_number()) return "void";
  if (type.is_bool()) return "bool";
  return (type.kind == Type::Kind::kUnsigned ? "u" : "") +
         (type.is_float() ? floats : integers).at(type.bytes) +
         (type.count > 1 ? std::to_string(type.count) : "");
}

std::string Qualifiers(const Type& type) {
  static const std::map<Space, std::string> spaces{
      {Space::kGlobal, "global "}, {Space::kConstant, "constant "}, {Space::kLocal, "local "}};
  return (spaces.contains(type.space) ? spaces.at(type.space) : "") + (type.is_volatile ? "volatile " : "") +
         (type.is_const ? "const " : "");
}

}  // namespace

std::int64_t Type::Size() const {
  if (is_array()) return count * element->Size();
  return bytes * (count == 3 ? 4 : count);
}

Type Type::Plain() const {
  Type plain = *this;
  plain.space = Space::kPrivate;
  plain.is_const = plain.is_volatile = plain.is_restrict = false;
  if (is_array()) plain.element = std::make_shared<Type>(element->Plain());
  return plain;
}

Type Type::In(Space other) const {
  Type moved = *this;
  moved.space = other;
  if (is_array()) moved.element = std::make_shared<Type>(element->In(other));
  return moved;
}

Type Type::WithLanes(std::int64_t lanes) const {
  if (lanes == count) return Plain();
  return is_bool() ? kInt.WithLanes(lanes) : Type{.kind = kind, .bytes = bytes, .count = lanes};
}

bool Type::operator==(const Type& other) const {
  if (kind != other.kind || bytes != other.bytes || count != other.count) return false;
  if (!element) return is_number() || name == other.name;
  return *element == *other.element && (is_array() || Qualifiers(*element) == Qualifiers(*other.element));
}

Type PointerTo(const Type& element) {
  return {.kind = Type::Kind::kPointer, .bytes = 8, .element = std::make_shared<Type>(element)};
}

Type ArrayOf(const Type& element, std::int64_t count) {
  return {.kind = Type::Kind::kArray,
          .count = count,
          .element = std::make_shared<Type>(element),
          .space = element.space};
}

Type CommonType(const Type& one, const Type& other) {
  if (one.is_vector() || other.is_vector()) return (one.is_vector() ? one : other).Plain();
  if (one.is_float() != other.is_float()) return (one.is_float() ? one : other).Plain();
  const bool is_first = one.bytes != other.bytes ? one.bytes > other.bytes : one.kind != Type::Kind::kSigned;
  const Type& wider = is_first ? one : other;
  return wider.is_float() || wider.bytes >= kInt.bytes ? wider.Plain() : kInt;
}

Type TruthType(const Type& compared) {
  if (!compared.is_vector()) return kBool;
  return {.kind = Type::Kind::kSigned, .bytes = compared.bytes, .count = compared.count};
}

std::string Declaration(const Type& type, const std::string& name) {
  if (type.is_array()) {
    const std::string inner = name.starts_with('*') ? '(' + name + ')' : name;
    return Declaration(*type.element, fmt::format("{}[{}]", inner, type.count));
  }
  if (type.is_pointer()) {
    const std::string own = Qualifiers(type) + (type.is_restrict ? "restrict " : "") + name;
    return Declaration(*type.element, own.empty() ? "*" : "* " + own);
  }
  return Qualifiers(type) + BareName(type) + (name.empty() || name.starts_with('*') ? "" : " ") + name;
}

}  // namespace clgauge::source::nest
