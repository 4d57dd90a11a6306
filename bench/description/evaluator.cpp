#include "description/evaluator.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <muParser.h>

#include "description/data_file.h"
#include "description/wording.h"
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

// Takes the arguments of a call off `text`, which starts behind its bracket. None if that is never closed.
std::vector<std::string> TakeArguments(std::string_view& text) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == ')' && depth-- == 0) {
      text.remove_prefix(at + 1);
      return arguments;
    }
    if (c == '(') ++depth;
    if (c == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += c;
    }
  }
  return {};
}

// muparser writes some of its own as formulas, which lose digits or overflow.
void DefineCLibrary(mu::Parser& parser) {
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  const std::initializer_list<std::pair<const char*, Unary>> unary{
      {"sin", ::sin},     {"cos", ::cos},     {"tan", ::tan},   {"asin", ::asin},   {"acos", ::acos},
      {"atan", ::atan},   {"sinh", ::sinh},   {"cosh", ::cosh}, {"tanh", ::tanh},   {"asinh", ::asinh},
      {"acosh", ::acosh}, {"atanh", ::atanh}, {"exp", ::exp},   {"exp2", ::exp2},   {"expm1", ::expm1},
      {"log", ::log},     {"ln", ::log},      {"log2", ::log2}, {"log10", ::log10}, {"log1p", ::log1p},
      {"sqrt", ::sqrt},   {"cbrt", ::cbrt},   {"erf", ::erf},   {"erfc", ::erfc},   {"abs", ::fabs},
      {"fabs", ::fabs},   {"floor", ::floor}, {"ceil", ::ceil}, {"round", ::round}, {"rint", ::rint},
      {"trunc", ::trunc}};
  const std::initializer_list<std::pair<const char*, Binary>> binary{
      {"pow", ::pow}, {"hypot", ::hypot}, {"atan2", ::atan2}, {"fmin", ::fmin}, {"fmax", ::fmax}};
  for (const auto& [name, function] : unary) parser.DefineFun(name, function);
  for (const auto& [name, function] : binary) parser.DefineFun(name, function);
}

template <double (*kCombine)(double, double)>
double Fold(const double* values, int count) {
  return std::accumulate(values + 1, values + count, values[0], kCombine);
}

bool IsBeyondExact(double value) { return std::abs(value) >= static_cast<double>(kLargestExact); }

}  // namespace

class Evaluator::Engine {
 public:
  Engine(Names names, std::string_view stream) : names_(std::move(names)), seed_(Hash(stream) ^ names_.seed) {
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

  // Makes every buffer read as zeros, and every sum stop after one term.
  void IgnoreBuffers() {
    for (BufferAccess& buffer : buffers_) buffer.numbers = nullptr;
    most_terms_ = 1;
  }

  // Refuses whole numbers that a double may have rounded. Any random number is as good as another.
  void RequireExact(bool must_be_exact) { must_be_exact_ = must_be_exact; }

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
    sums_.clear();
    Parse(Tidied(expression.text), parser_);
  } catch (const mu::ParserError& error) {
    throw Explain(error);
  }

  // `index` picks the random numbers.
  double Value(std::size_t index) try {
    draw_ = RandomBits(seed_, index);
    has_drawn_ = false;
    running = this;
    const double value = Exact(parser_.Eval());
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

  struct Sum {
    const Engine* engine;
    mu::Parser term;
    double counter = 0;
  };

  void DefineFunctions() {
    DefineCLibrary(parser_);
    parser_.DefineFun("min", Fold<::fmin>);
    parser_.DefineFun("max", Fold<::fmax>);
    parser_.DefineFun(
        "up", +[](double x, double step) { return std::ceil(x / step) * step; });
    parser_.DefineOprt("%", Remainder, mu::prMUL_DIV);
    parser_.DefineFunUserData("rand", Random, this);
    parser_.ClearConst();
    parser_.DefineConst("pi", std::numbers::pi);
  }

  // A parser evaluates each argument once, so the term of a sum(k, from, to, term) gets a parser of its own.
  void Parse(std::string_view text, mu::Parser& parser) {
    constexpr std::string_view kCall = "sum(";
    constexpr std::size_t kMostSums = 64;
    std::string outer;
    for (std::string rest(text); !rest.empty();) {
      const bool is_call = rest.starts_with(kCall) && (outer.empty() || !IsWordCharacter(outer.back()));
      std::string_view after = std::string_view(rest).substr(is_call ? kCall.size() : 0);
      const std::vector<std::string> arguments = is_call ? TakeArguments(after) : std::vector<std::string>();
      const std::string counter = arguments.size() == 4 ? Trim(arguments[0]) : "";
      if (!IsIdentifier(counter) || parser.GetVar().contains(counter)) {
        outer += rest.front();
        rest.erase(0, 1);
        continue;
      }
      if (sums_.size() == kMostSums) throw DescriptionError(expression_->place, "this has too many sums");
      const std::string name = fmt::format("_series{}", sums_.size());
      Sum& sum = sums_.emplace_back(Sum{this, parser});
      sum.term.EnableOptimizer(false);
      sum.term.DefineVar(counter, &sum.counter);
      Parse(arguments[3], sum.term);
      parser.DefineFunUserData(name, AddUp, &sum);
      rest = fmt::format("{}({},{}){}", name, arguments[1], arguments[2], after);
    }
    parser.SetExpr(outer);
  }

  static double AddUp(void* series, double from, double to) {
    auto& [engine, term, counter] = *static_cast<Sum*>(series);
    const double terms = std::ceil(to - from);
    if (std::isnan(terms) || terms > kLargestIndex) {
      throw DescriptionError(engine->expression_->place, "a sum has at most {} terms", kLargestIndex);
    }
    const auto count = static_cast<std::int64_t>(std::clamp(terms, 0.0, engine->most_terms_));
    ExactNumber total = 0;
    for (std::int64_t k = 0; k < count; ++k) {
      counter = from + static_cast<double>(k);
      total += engine->Exact(term.Eval());
    }
    return engine->Exact(static_cast<double>(total));
  }

  double Exact(double value) const {
    if (!must_be_exact_ || has_drawn_ || !IsBeyondExact(value) || !std::isfinite(value)) return value;
    throw DescriptionError(expression_->place,
                           "'{}' reaches {}, and expressions are exact only below 2^53; give the number "
                           "itself, a 'file' or a reference kernel",
                           expression_->text, value);
  }

  // Indices are whole, and an integer division is many times faster than fmod().
  static double Remainder(double x, double y) {
    const auto is_index = [](double v) { return v >= 1 && v <= kLargestIndex && v == static_cast<int>(v); };
    if (is_index(x) && is_index(y)) return static_cast<int>(x) % static_cast<int>(y);
    return std::fmod(running->Exact(x), y);
  }

  static double Random(void* engine, double low, double high) {
    static_cast<Engine*>(engine)->has_drawn_ = true;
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
      const double number = numbers->Get(static_cast<std::size_t>(index));
      return numbers->type().is_long() ? engine->Exact(number) : number;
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

  static inline thread_local const Engine* running = nullptr;  // for operators, which get no user data

  Names names_;
  std::deque<BufferAccess> buffers_;  // the parser holds their addresses, and those of the sums
  std::deque<Sum> sums_;
  mu::Parser parser_;
  const Setting* expression_ = nullptr;
  std::uint64_t seed_;
  std::uint64_t draw_ = 0;
  double most_terms_ = kLargestIndex;
  bool has_drawn_ = false;
  bool must_be_exact_ = false;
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

ExactNumber Evaluator::EvaluateAs(const Setting& expression, NumberType type) {
  std::optional<ExactNumber> value = WholeLiteral(expression.text);
  if (!value) {
    engine_->RequireExact(type.is_long());
    value = Evaluate(expression);
    engine_->RequireExact(false);
  }
  if (type.is_floating() || (type.Holds(*value) && *value == std::floor(*value))) return *value;
  throw DescriptionError(expression.place, "this comes to {}, which no {} holds", static_cast<double>(*value),
                         type.Name());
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

FileContents Evaluator::DataPath(const Description& description, const Setting& file) {
  return {description.folder / Substitute(file), file.place};
}

std::string Evaluator::SourceName(const Description& description, const Setting& file) {
  std::string name = Substitute(file);
  const std::filesystem::path path = description.folder / name;
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) return name;
  throw DescriptionError(file.place, "there is no file {}; a path is relative to the description",
                         path.string());
}

void Evaluator::Fill(const Numbers& numbers, const Setting& expression, const Names& names,
                     std::string_view stream, bool must_be_exact) {
  if (const auto literal = WholeLiteral(expression.text); literal && numbers.type().Holds(*literal)) {
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers.SetExact(i, *literal);
    return;
  }
  const std::size_t grain = HasWord(expression.text, "sum") ? 1 << 6 : 1 << 15;
  reference::ForRanges(numbers.size(), grain, [&](std::size_t begin, std::size_t end) {
    Engine engine(names, stream);
    engine.RequireExact(must_be_exact || numbers.type().is_long());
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

void Evaluator::Validate(const Setting& expression, const Names& names) {
  if (WholeLiteral(expression.text)) return;
  Engine engine(names, "");
  engine.Define(kIndexName, 0);
  engine.IgnoreBuffers();
  engine.Take(expression);
  engine.Value(0);
}

std::optional<ExactNumber> WholeLiteral(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  const bool is_hexadecimal = text.starts_with("0x");
  if (is_hexadecimal) text.remove_prefix(2);
  std::uint64_t magnitude = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, magnitude, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return is_negative ? -static_cast<ExactNumber>(magnitude) : static_cast<ExactNumber>(magnitude);
}

Names NamesAt(const Description& description, const Point& at) {
  Names names;
  for (const Param& param : description.params) {
    if (param.formula) continue;
    const bool is_given = param.is_axis || (param.is_knob && at.Has(param.name));
    const AxisValue& value = is_given ? at.At(param.name) : param.values.front();
    if (!value.is_word()) names.numbers[param.name] = value.Number();
    if (value.is_word() || param.is_floating) names.spellings[param.name] = param.TextOf(value);
  }
  Evaluator evaluator(std::move(names));
  // As late as may be, since a file's name can have a formula in it.
  const auto define_lengths_in = [&](const std::string& text) {
    for (const BufferEntry& buffer : description.buffers) {
      const std::string name = buffer.name + ".length";
      if (!buffer.file || !HasWord(text, name) || evaluator.names().numbers.contains(name)) continue;
      evaluator.Define(name, static_cast<double>(LengthOf(evaluator.DataPath(description, *buffer.file))));
    }
  };
  for (const Param& param : description.params) {
    if (!param.formula) continue;
    define_lengths_in(param.formula->text);
    evaluator.Define(param.name, evaluator.Evaluate(*param.formula));
  }
  define_lengths_in(description.text);
  return evaluator.names();
}

}  // namespace clgauge
