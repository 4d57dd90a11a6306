#include "description/evaluator.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <muParser.h>

#include "model/buffer.h"
#include "support/text.h"

namespace clgauge {
namespace {

constexpr const char* kIndexName = "i";

// muparser wants a function's bracket straight after its name, and knows no non-breaking space.
std::string Tidied(const std::string& text) {
  std::string tight;
  for (const char c : boost::replace_all_copy(text, "\u00a0", " ")) {
    while (c == '(' && tight.ends_with(' ')) tight.pop_back();
    tight += c;
  }
  return tight;
}

// muparser would take a lone = as an assignment.
bool HasAssignment(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view("<>!=").find(text[at]) == std::string::npos) continue;
    if (text.substr(at + 1).starts_with('=')) {
      ++at;
    } else if (text[at] == '=') {
      return true;
    }
  }
  return false;
}

}  // namespace

class Evaluator::Engine {
 public:
  Engine(Names names, std::string_view stream) : names_(std::move(names)), seed_(Hash(stream)) {
    // The optimiser turns (i + 1) / 49 into a product with a rounded 1/49, which floor() then gets wrong.
    parser_.EnableOptimizer(false);
    parser_.DefineNameChars("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.[]");
    DefineFunctions();
    for (auto& [name, value] : names_.numbers) Define(name, value);
    for (const auto& [name, numbers] : names_.buffers) {
      parser_.DefineFunUserData(name, Element, &buffers_.emplace_back(BufferAccess{this, name, &numbers}));
    }
  }

  const Names& names() const { return names_; }

  // Makes every buffer read as zeros.
  void IgnoreBuffers() {
    for (BufferAccess& buffer : buffers_) buffer.numbers = nullptr;
  }

  // Returns the variable, which may be changed between evaluations.
  double& Define(const std::string& name, double value) try {
    double& variable = names_.numbers[name] = value;
    if (name == "pi") parser_.ClearConst();
    parser_.DefineVar(name, &variable);
    return variable;
  } catch (const mu::ParserError& error) {
    throw UsageError("'{}' cannot be a name: {}", name, error.GetMsg());
  }

  void Forget(const std::string& name) {
    parser_.RemoveVar(name);
    names_.numbers.erase(name);
  }

  // The expression must outlive the calls to Value().
  void Take(const Setting& expression) try {
    expression_ = &expression;
    if (HasAssignment(expression.text)) throw DescriptionError(expression.place, "write == to compare");
    parser_.SetExpr(Tidied(expression.text));
  } catch (const mu::ParserError& error) {
    throw Explain(error);
  }

  // `index` picks the random numbers.
  double Value(std::size_t index) try {
    draw_ = RandomBits(seed_, index);
    const double value = parser_.Eval();
    if (parser_.GetNumResults() != 1) {
      throw DescriptionError(expression_->place,
                             "'{}' has a stray comma; write 1.5, and a list as [\"a\", \"b\"]",
                             expression_->text);
    }
    return value;
  } catch (const mu::ParserError& error) {
    throw Explain(error);
  }

 private:
  struct BufferAccess {
    const Engine* engine;
    std::string name;
    const Numbers* numbers;
  };

  void DefineFunctions() {
    using Unary = double (*)(double);
    using Binary = double (*)(double, double);
    const std::initializer_list<std::pair<const char*, Unary>> unary{
        {"floor", [](double x) { return std::floor(x); }}, {"ceil", [](double x) { return std::ceil(x); }},
        {"round", [](double x) { return std::round(x); }}, {"trunc", [](double x) { return std::trunc(x); }},
        {"fabs", [](double x) { return std::fabs(x); }},   {"log", [](double x) { return std::log(x); }},
        {"exp2", [](double x) { return std::exp2(x); }},   {"log2", [](double x) { return std::log2(x); }},
        {"erf", [](double x) { return std::erf(x); }},     {"cbrt", [](double x) { return std::cbrt(x); }}};
    const std::initializer_list<std::pair<const char*, Binary>> binary{
        {"pow", [](double x, double y) { return std::pow(x, y); }},
        {"hypot", [](double x, double y) { return std::hypot(x, y); }},
        {"up", [](double x, double step) { return std::ceil(x / step) * step; }}};
    for (const auto& [name, function] : unary) parser_.DefineFun(name, function);
    for (const auto& [name, function] : binary) parser_.DefineFun(name, function);
    parser_.DefineOprt("%", Remainder, mu::prMUL_DIV);
    parser_.DefineFunUserData("rand", Random, this);
    parser_.ClearConst();
    parser_.DefineConst("pi", std::numbers::pi);
  }

  // Indices are whole, and an integer division is many times faster than fmod().
  static double Remainder(double x, double y) {
    const auto is_index = [](double v) { return v >= 1 && v <= kLargestIndex && v == static_cast<int>(v); };
    return is_index(x) && is_index(y) ? static_cast<int>(x) % static_cast<int>(y) : std::fmod(x, y);
  }

  static double Random(void* engine, double low, double high) {
    std::uint64_t& draw = static_cast<Engine*>(engine)->draw_;
    // A value that would round to `high` in a float is drawn again, unless the range has too few floats.
    constexpr int kMostDraws = 2;
    double value = low;
    for (int attempt = 0; attempt < kMostDraws; ++attempt) {
      draw = RandomBits(draw, 0);
      value = low + (high - low) * UnitInterval(draw);
      if (static_cast<float>(value) < high) break;
    }
    return value;
  }

  static double Element(void* buffer, double index) {
    const auto& [engine, name, numbers] = *static_cast<const BufferAccess*>(buffer);
    if (numbers == nullptr) return 0;
    if (index >= 0 && index < static_cast<double>(numbers->size())) {
      return numbers->Get(static_cast<std::size_t>(index));
    }
    throw DescriptionError(engine->expression_->place,
                           "{}({}) is outside the buffer's {} numbers; guard it with ?:", name, index,
                           numbers->size());
  }

  DescriptionError Explain(const mu::ParserError& error) const {
    const auto& [text, place] = *expression_;
    if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN) {
      return {place, "cannot read '{}': {}", text, OneLine(error.GetMsg())};
    }
    std::vector<std::string> known;
    known.reserve(names_.numbers.size() + names_.buffers.size());
    for (const auto& [name, value] : names_.numbers) known.push_back(name);
    for (const auto& [name, numbers] : names_.buffers) known.push_back(name + "(k)");
    return {place, "'{}' in '{}' is unknown; the names here are {}", Trim(OneLine(error.GetToken())), text,
            known.empty() ? "none, as [params] is empty" : Join(known, ", ")};
  }

  Names names_;
  std::deque<BufferAccess> buffers_;  // the parser holds their addresses
  mu::Parser parser_;
  const Setting* expression_ = nullptr;
  std::uint64_t seed_;
  std::uint64_t draw_ = 0;
};

Evaluator::Evaluator(Names names) : engine_(std::make_unique<Engine>(std::move(names), "")) {}
Evaluator::~Evaluator() = default;

const Names& Evaluator::names() const { return engine_->names(); }
void Evaluator::Define(const std::string& name, double value) { engine_->Define(name, value); }
void Evaluator::Forget(const std::string& name) { engine_->Forget(name); }

double Evaluator::Evaluate(const Setting& expression) {
  engine_->Take(expression);
  const double value = engine_->Value(Hash(expression.place.key));
  if (!std::isfinite(value))
    throw DescriptionError(expression.place, "'{}' comes to {}", expression.text, value);
  return value;
}

double Evaluator::NonNegative(const Setting& expression) {
  const double value = Evaluate(expression);
  if (value < 0)
    throw DescriptionError(expression.place, "this comes to {}, and must not be negative", value);
  return value;
}

std::size_t Evaluator::Whole(const Setting& expression, std::size_t least) {
  const double value = Evaluate(expression);
  if (value != std::floor(value)) {
    throw DescriptionError(expression.place, "'{}' comes to {}; make it whole with floor(), ceil() or up()",
                           expression.text, value);
  }
  if (value < static_cast<double>(least) || value > kLargestIndex) {
    throw DescriptionError(expression.place, "this comes to {}, and must be from {} to {}", value, least,
                           kLargestIndex);
  }
  return static_cast<std::size_t>(value);
}

std::string Evaluator::Substitute(const Setting& text) {
  std::string result;
  for (std::string_view rest = text.text; !rest.empty();) {
    if (!rest.starts_with('{') || rest.starts_with("{{")) {
      result += rest.front();
      rest.remove_prefix(rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1);
      continue;
    }
    const std::size_t close = rest.find('}');
    if (close == std::string::npos)
      throw DescriptionError(text.place, "a {{ is not closed; write {{{{ for a brace");
    const Setting expression{Trim(rest.substr(1, close - 1)), text.place};
    const auto spelling = names().spellings.find(expression.text);
    result += spelling != names().spellings.end() ? spelling->second : fmt::to_string(Evaluate(expression));
    rest.remove_prefix(close + 1);
  }
  return result;
}

void Evaluator::Fill(const Numbers& numbers, const Setting& expression, const Names& names,
                     std::string_view stream) {
  constexpr std::size_t kGrain = 1 << 15;
  reference::ForRanges(numbers.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    Engine engine(names, stream);
    double& index = engine.Define(kIndexName, 0);
    engine.Take(expression);
    for (std::size_t i = begin; i < end; ++i) {
      index = static_cast<double>(i);
      const double value = engine.Value(i);
      if (!numbers.type().Holds(value)) {
        throw DescriptionError(expression.place, "at i = {} this comes to {}, which no {} holds", i, value,
                               numbers.type().Name());
      }
      numbers.Set(i, value);
    }
  });
}

void Evaluator::Proofread(const Setting& expression, const Names& names) {
  Engine engine(names, "");
  engine.Define(kIndexName, 0);
  engine.IgnoreBuffers();
  engine.Take(expression);
  engine.Value(0);
}

Names NamesAt(const Description& description, const Point& at) {
  Names names;
  for (const Param& param : description.params) {
    if (param.formula) continue;
    const AxisValue& value = param.is_axis ? at.At(param.name) : param.values.front();
    if (value.is_word()) {
      names.spellings[param.name] = value.Text();
      continue;
    }
    names.numbers[param.name] = value.Number();
    if (!param.is_floating) continue;
    std::string& spelling = names.spellings[param.name] = fmt::format("{}", value.Number());
    if (spelling.find_first_of(".en") == std::string::npos) spelling += ".0";  // so that "{x}f" is a literal
  }
  Evaluator evaluator(std::move(names));
  for (const Param& param : description.params) {
    if (param.formula) evaluator.Define(param.name, evaluator.Evaluate(*param.formula));
  }
  return evaluator.names();
}

}  // namespace clgauge
