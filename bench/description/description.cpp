#include "description/description.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "description/evaluator.h"
#include "description/wording.h"
#include "model/element_type.h"
#include "support/hash.h"

namespace clgauge {
namespace {

constexpr std::size_t kMostPoints = 4096;

// "-cl-mad-enable" becomes "cl_mad_enable".
std::string AsWord(const std::string& text) {
  if (IsWord(text)) return text;
  constexpr std::size_t kLongest = 48;
  std::string word;
  for (const char c : text.substr(0, kLongest)) {
    if (IsWordCharacter(c) || !(word.empty() || word.ends_with('_'))) word += IsWordCharacter(c) ? c : '_';
  }
  if (word.ends_with('_')) word.pop_back();
  return word.empty() ? "none" : word;
}

void SetValues(Param& param, std::vector<std::string> texts) {
  if (param.values.empty() || !param.values.front().is_word()) {
    const Axis any_number{
        .name = param.name, .least = -kLargestExact, .most = kLargestExact, .takes_fractions = true};
    param.values.clear();
    for (const std::string& text : texts) param.values.push_back(any_number.Parse(text));
    return;
  }
  for (std::string& text : texts) text = param.TextOf(text);  // it may be spelled as in a row's name
  param.SetTexts(texts);
}

}  // namespace

const Setting* Value::AsSingle() const {
  const auto plain = fields.find("");
  return plain != fields.end() && plain->second.size() == 1 ? &plain->second.front() : nullptr;
}

bool Value::IsZero() const { return AsSingle() != nullptr && AsSingle()->text == "0"; }

std::vector<std::string> Value::FieldNames() const {
  std::vector<std::string> names;
  for (const auto& [name, settings] : fields) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

void Param::SetTexts(const std::vector<std::string>& any_texts) {
  // A text keeps its word, and words stay apart from those of the earlier values, so --set renames no row.
  std::set<std::string> known(any_texts.begin(), any_texts.end());
  for (const auto& [word, text] : texts) known.insert(text);
  std::multiset<std::string> words;
  for (const std::string& text : known) words.insert(AsWord(text));
  values.clear();
  for (const std::string& text : any_texts) {
    std::string word = AsWord(text);
    if (word != text && words.count(word) > 1) word += "_" + HexHash(text).substr(0, 8);
    texts[word] = text;
    values.emplace_back(word);
  }
}

std::string Param::TextOf(const AxisValue& value) const {
  if (value.is_word()) return texts.contains(value.Text()) ? texts.at(value.Text()) : value.Text();
  return is_floating ? RealText(value.Number()) : fmt::to_string(value.Number());
}

void Description::Set(const std::vector<std::string>& assignments) {
  for (const auto& [param_name, texts] : ParseSettings(assignments)) {
    const auto param = std::ranges::find(params, param_name, &Param::name);
    if (param == params.end()) {
      throw UsageError("--set: {} has no param '{}'; it has {}", name, param_name, ListNames(params));
    }
    SetValues(*param, texts);
    param->formula.reset();
    param->is_axis = true;
  }
}

Points Description::AllPoints() const {
  std::vector<Sweep> sweeps;
  std::size_t count = 1;
  for (const Param& param : params) {
    if (!param.is_axis) continue;
    sweeps.push_back({param.name, param.values});
    count *= param.values.size();
    if (count > kMostPoints) {
      throw DescriptionError(param.place, "the lists make more than {} combinations; shorten them",
                             kMostPoints);
    }
  }
  return Grid(sweeps);
}

std::vector<Sweep> Description::Knobs() const {
  std::vector<Sweep> knobs;
  for (const Param& param : params) {
    if (param.is_knob && !param.is_axis) knobs.push_back({param.name, param.values});
  }
  return knobs;
}

std::map<std::string, std::string> Description::ParamsAt(const Point& at) const {
  std::map<std::string, std::string> texts;
  for (const Param& param : params) {
    if (param.formula || (param.is_knob && !param.is_axis)) continue;
    texts[param.name] = param.TextOf(param.is_axis ? at.At(param.name) : param.values.front());
  }
  return texts;
}

Point Description::WithTunedKnobs(Point at) const {
  if (!tuned || tuned->params != ParamsAt(at)) return at;
  for (const Param& param : params) {
    if (!param.is_knob || !tuned->knobs.contains(param.name)) continue;
    for (const AxisValue& value : param.values) {
      if (param.TextOf(value) == tuned->knobs.at(param.name)) at = at.With(param.name, value);
    }
  }
  return at;
}

std::optional<std::string> Description::BrokenRequirement(const Point& at) const {
  if (requirements.empty()) return std::nullopt;
  Evaluator evaluator(NamesAt(*this, at));
  for (const Setting& requirement : requirements) {
    if (evaluator.Evaluate(requirement) == 0) return requirement.text;
  }
  return std::nullopt;
}

std::vector<std::string> Description::VariantNames() const {
  std::vector<std::string> names(variants.size());
  std::ranges::transform(variants, names.begin(), &VariantEntry::name);
  return names;
}

std::optional<std::string> Description::Baseline() const {
  for (const VariantEntry& variant : variants) {
    if (variant.host) return variant.name;
  }
  return std::nullopt;
}

const BufferEntry& Description::BufferNamed(const Setting& buffer) const {
  const auto found = std::ranges::find(buffers, buffer.text, &BufferEntry::name);
  if (found != buffers.end()) return *found;
  throw DescriptionError(buffer.place, "there is no buffer '{}'; [buffers] has {}", buffer.text,
                         ListNames(buffers));
}

}  // namespace clgauge
