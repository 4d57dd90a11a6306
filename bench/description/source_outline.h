#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What a kernel's text shows, and no OpenCL query does. Nothing is preprocessed, so both sides of an #if
// count: these are hints, and whatever is built on them is checked by running it.
namespace clgauge {

using Tokens = std::vector<std::string>;

// A kernel's tokens, followed by those of every function and macro that it reaches.
class KernelText {
 public:
  explicit KernelText(Tokens tokens);

  bool Mentions(std::string_view token) const;

  // The first sign that the result depends on the local size, such as "barrier".
  std::optional<std::string> GroupDependence() const;

  // The first literal or constant of type double, such as "0.5" or "M_PI".
  std::optional<std::string> DoubleLiteral() const;

  // How many dimensions of the launch it asks about.
  std::size_t Dimensions() const;

  // Whether every use of the pointer is `pointer[...] = `; and whether each is `pointer[...]` in a formula.
  bool OnlyAssigns(const std::string& pointer) const;
  bool OnlyReads(const std::string& pointer) const;

  // The n of a guard such as `if (i < n)`, where i holds get_global_id(0).
  std::optional<std::string> Bound() const;

  // Whether every use of the pointer is `pointer[i]`, with that i.
  bool IndexesByGlobalId(const std::string& pointer) const;

 private:
  std::optional<std::string> GlobalIdVariable() const;
  std::vector<std::span<const std::string>> TextAfterUses(const std::string& argument) const;

  Tokens tokens_;
};

class SourceOutline {
 public:
  // `options` are searched for -D definitions.
  SourceOutline(std::string_view source, std::string_view options);

  // All of the source, if the kernel's definition is not to be seen, as when a macro makes it.
  KernelText Kernel(const std::string& name) const;

  // Nothing unless the source defines this as a struct or a union. An array's name is followed by [0].
  std::optional<std::vector<std::string>> StructFields(std::string_view type) const;

 private:
  void AddFunctions();

  bool has_unseen_includes_ = false;           // which the compiler finds through -I
  Tokens code_;                                // without comments and directives
  std::map<std::string, Tokens> definitions_;  // of functions and macros
};

}  // namespace clgauge
