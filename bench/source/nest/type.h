#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "source/facts.h"

namespace clgauge::source::nest {

struct Field;

// A type of OpenCL C. The qualifiers are those of the object: a pointer's `element` says where it points.
struct Type {
  enum class Kind { kVoid, kBool, kSigned, kUnsigned, kFloat, kRecord, kPointer, kArray, kOpaque };

  Kind kind = Kind::kVoid;
  std::int64_t bytes = 0;  // of a whole record, or of one lane of a number
  std::int64_t count = 1;  // lanes of a vector, or elements of an array
  std::string name;        // of a record, an image or a sampler; or another name of a number, as size_t
  std::shared_ptr<const Type> element;
  std::shared_ptr<const std::vector<Field>> fields;  // null for a union
  std::int64_t alignment = 0;                        // that a variable asks for
  Space space = Space::kPrivate;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;

  bool is_bool() const { return kind == Kind::kBool; }
  bool is_integer() const { return kind == Kind::kSigned || kind == Kind::kUnsigned; }
  bool is_float() const { return kind == Kind::kFloat; }
  bool is_number() const { return is_bool() || is_integer() || is_float(); }
  bool is_scalar() const { return is_number() && count == 1; }
  bool is_vector() const { return is_number() && count > 1; }
  bool is_pointer() const { return kind == Kind::kPointer; }
  bool is_array() const { return kind == Kind::kArray; }

  std::int64_t Size() const;  // as sizeof gives it
  Type Plain() const;         // of a private variable that can be assigned to
  const Type& Innermost() const { return is_array() ? element->Innermost() : *this; }
  Type In(Space other) const;
  Type WithLanes(std::int64_t lanes) const;

  bool operator==(const Type& other) const;  // whatever the qualifiers of the objects themselves
};

struct Field {
  std::string name;
  Type type;
  std::int64_t offset = 0;
};

inline const Type kVoid;
inline const Type kBool{.kind = Type::Kind::kBool, .bytes = 1};
inline const Type kInt{.kind = Type::Kind::kSigned, .bytes = 4};
inline const Type kUint{.kind = Type::Kind::kUnsigned, .bytes = 4};
inline const Type kLong{.kind = Type::Kind::kSigned, .bytes = 8};
inline const Type kSize{.kind = Type::Kind::kUnsigned, .bytes = 8, .name = "size_t"};
inline const Type kFloat{.kind = Type::Kind::kFloat, .bytes = 4};

Type PointerTo(const Type& element);
Type ArrayOf(const Type& element, std::int64_t count);  // in the element's address space

// What C's usual arithmetic conversions make of two operands.
Type CommonType(const Type& one, const Type& other);

// Of a comparison of such values: bool, or for vectors the signed integers of their width.
Type TruthType(const Type& compared);

// "global const float* rows[4]"; or the type alone, for an empty name.
std::string Declaration(const Type& type, const std::string& name = "");

}  // namespace clgauge::source::nest
