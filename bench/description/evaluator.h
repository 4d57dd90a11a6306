#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "description/description.h"
#include "model/element_type.h"

namespace clgauge {

// What the names in an expression stand for.
struct Names {
  std::map<std::string, double> numbers;
  std::map<std::string, std::string> spellings;  // what {name} becomes, where that is not the number's text
  std::map<std::string, Numbers> buffers;        // name(k) is number k
  std::uint64_t seed = 0;                        // of rand()
};

// A description's params at one point, and the lengths of the files that it asks for.
Names NamesAt(const Description& description, const Point& at);

// The value of a whole number of up to 64 bits, in decimal or hexadecimal. Nothing for any other text.
std::optional<ExactNumber> WholeLiteral(std::string_view text);

// Evaluates a description's expressions, on one thread. Every member throws DescriptionError.
class Evaluator {
 public:
  explicit Evaluator(Names names);
  ~Evaluator();

  const Names& names() const;
  void Define(const std::string& name, double value);
  void Forget(const std::string& name);

  double Evaluate(const Setting& expression);  // always finite
  double NonNegative(const Setting& expression);
  std::size_t Whole(const Setting& expression, std::size_t least = 1);  // up to kLargestIndex

  // Throws unless the type holds it: for an integer type, exactly.
  ExactNumber EvaluateAs(const Setting& expression, NumberType type);

  // Puts its value in place of each {expression}. {{ and }} stand for the braces themselves.
  std::string Substitute(const Setting& text);

  // The file that a setting names, relative to the description.
  FileContents DataPath(const Description& description, const Setting& file);

  // Substitute() for the name of a source file, which must exist.
  std::string SourceName(const Description& description, const Setting& file);

  // Sets each number to the expression's value with `i` as its index, on all cores. The same `stream` draws
  // the same random numbers, however the work is shared out. Whole numbers beyond a double's precision are
  // refused for 64-bit integers, and if they `must_be_exact`.
  static void Fill(const Numbers& numbers, const Setting& expression, const Names& names,
                   std::string_view stream, bool must_be_exact = false);

  // Finds a mistyped expression for Fill() before anything is filled: of the buffers, only the names count.
  static void Validate(const Setting& expression, const Names& names);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace clgauge
