#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/host_array.h"
#include "support/serializable.h"

// The types of a user's data, which are known only at run time.
namespace clgauge {

// Expressions compute in doubles, which hold every whole number up to this.
inline constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;

// Holds every number of every type, where a double drops the low bits of a long.
using ExactNumber = long double;
static_assert(std::numeric_limits<ExactNumber>::digits >= 64);

struct NumberType {
  enum class Kind { kSigned, kUnsigned, kFloating };

  Kind kind = Kind::kFloating;
  std::size_t bytes = sizeof(double);

  bool is_floating() const { return kind == Kind::kFloating; }
  bool is_long() const { return !is_floating() && bytes == sizeof(std::int64_t); }
  std::string Name() const;  // OpenCL's

  // Whether a value, rounded down for an integer type, is within the type's range.
  bool Holds(ExactNumber value) const;

  bool operator==(const NumberType&) const = default;
  CLGAUGE_SERIALIZABLE(kind, bytes)
};

// A scalar or a vector within an element.
struct Field {
  NumberType number;
  std::size_t lanes = 1;
  std::size_t offset = 0;

  Field Lane(std::size_t lane) const { return {number, 1, offset + lane * number.bytes}; }

  bool operator==(const Field&) const = default;
  CLGAUGE_SERIALIZABLE(number, lanes, offset)
};

struct ElementType {
  std::string name;
  std::size_t bytes = 0;
  // A scalar or a vector has one, without a name. A struct has those that were asked for.
  std::map<std::string, Field> fields;
  std::vector<Field> members;  // of a struct: all of its numbers, named or not, without the padding

  bool is_struct() const { return !fields.contains(""); }
  // The one field, or a struct's members; of a struct whose members are not known, its bytes.
  std::vector<Field> AllFields() const;
  CLGAUGE_SERIALIZABLE(name, bytes, fields, members)
};

// Nothing unless it is one of OpenCL's scalars or vectors, such as "uchar4".
std::optional<ElementType> BuiltInType(std::string_view name);

// One field of each element of an array, as a row of numbers: a vector's lanes follow one another.
class Numbers {
 public:
  Numbers(HostArray array, std::size_t element_bytes, Field field)
      : array_(std::move(array)), element_bytes_(element_bytes), field_(field) {}

  // A new array of zeros.
  Numbers(std::size_t count, NumberType type) : Numbers(HostArray(count * type.bytes), type.bytes, {type}) {}

  std::size_t size() const { return array_.bytes().size() / element_bytes_ * field_.lanes; }
  NumberType type() const { return field_.number; }

  double Get(std::size_t index) const;
  void Set(std::size_t index, double value) const;  // the type must hold the value

  ExactNumber GetExact(std::size_t index) const;
  void SetExact(std::size_t index, ExactNumber value) const;

  std::size_t ByteOffset(std::size_t index) const;
  std::span<const std::byte> BytesAt(std::size_t index) const { return {Address(index), type().bytes}; }

 private:
  std::byte* Address(std::size_t index) const { return array_.bytes().data() + ByteOffset(index); }

  HostArray array_;
  std::size_t element_bytes_;
  Field field_;
};

}  // namespace clgauge
