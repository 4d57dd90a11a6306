#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/host_array.h"
#include "support/serializable.h"

// The types of a user's data, which are known only at run time.
namespace clgauge {

// Expressions compute in doubles, which hold every whole number up to this.
inline constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;

struct NumberType {
  enum class Kind { kSigned, kUnsigned, kFloating };

  Kind kind = Kind::kFloating;
  std::size_t bytes = sizeof(double);

  bool is_floating() const { return kind == Kind::kFloating; }
  std::string Name() const;  // OpenCL's

  // Whether a value, rounded down for an integer type, is within the type's range.
  bool Holds(double value) const;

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

  bool is_struct() const { return !fields.contains(""); }
  CLGAUGE_SERIALIZABLE(name, bytes, fields)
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

  // Whether both are of one type, and have the same bits at this index.
  bool IsIdentical(const Numbers& other, std::size_t index) const;

 private:
  std::byte* Address(std::size_t index) const;

  HostArray array_;
  std::size_t element_bytes_;
  Field field_;
};

}  // namespace clgauge
