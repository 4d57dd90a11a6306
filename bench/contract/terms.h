#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "contract/expression.h"
#include "support/serializable.h"

// When a changed kernel may run in place of another, and how it is launched then.
namespace clgauge::contract {

// A condition whose expression has no value does not hold.
struct Equals {
  Expression left;
  Expression right;
  bool operator==(const Equals&) const = default;
  CLGAUGE_SERIALIZABLE(left, right)
};

struct AtMost {
  Expression value;
  Expression limit;
  bool operator==(const AtMost&) const = default;
  CLGAUGE_SERIALIZABLE(value, limit)
};

struct Divides {
  Expression divisor;  // at least 1
  Expression dividend;
  bool operator==(const Divides&) const = default;
  CLGAUGE_SERIALIZABLE(divisor, dividend)
};

// Two arguments, buffers or images, share no byte.
struct Disjoint {
  std::size_t one = 0;
  std::size_t other = 0;
  bool operator==(const Disjoint&) const = default;
  CLGAUGE_SERIALIZABLE(one, other)
};

using Condition = std::variant<Equals, AtMost, Divides, Disjoint>;

bool Holds(const Condition& condition, const Call& call);

// Sets an argument after the original's, or resizes one that is local memory. A value that its type cannot
// hold rules the launch out.
struct ArgumentRule {
  enum class Type { kInt, kUint, kLong, kLocalMemory };

  std::size_t index = 0;
  std::string name;
  Type type = Type::kInt;
  Expression value;  // for local memory, its bytes
  bool operator==(const ArgumentRule&) const = default;
  CLGAUGE_SERIALIZABLE(index, name, type, value)
};

struct LaunchRule {
  std::vector<Expression> global;  // one for each dimension; none keeps the original's whole range
  std::vector<Expression> local;   // none, or zeros: the driver chooses
  std::vector<Expression> offset;  // none: zeros
  std::vector<ArgumentRule> arguments;

  bool keeps_range() const { return global.empty(); }
  bool operator==(const LaunchRule&) const = default;
  CLGAUGE_SERIALIZABLE(global, local, offset, arguments)
};

// What no host can check, and the user must grant. Each includes those before it.
enum class Permission {
  kNone,
  kRounding,   // sums in another order, and functions within OpenCL's own bounds
  kPrecision,  // floats for doubles, native_ functions, reciprocals
};

// All expressions are of the original's call. The default says: always, and launched as the original is.
struct Terms {
  std::vector<Condition> conditions;
  LaunchRule rule;
  Permission permission = Permission::kNone;

  // Leaves out one that is there already, or that holds for any call.
  void Require(Condition condition);
  void Permit(Permission needed);

  bool operator==(const Terms&) const = default;
  CLGAUGE_SERIALIZABLE(conditions, rule, permission)
};

// Of a change that is made to the result of another, as terms of the first one's original.
Terms Compose(const Terms& first, const Terms& second);

struct Dispatch {
  NdRange range;
  std::vector<std::int64_t> values;  // one for each of the rule's arguments
};

// Nothing if a condition fails, if the rule has no value, or if either launch has an empty range or uneven
// groups.
std::optional<Dispatch> Apply(const Terms& terms, const Call& call);

}  // namespace clgauge::contract
