#include "description/schedule.h"

#include <algorithm>

#include "description/wording.h"
#include "opencl/session.h"
#include "support/text.h"

namespace clgauge {
namespace {

using Kind = Parameter::Kind;

constexpr std::size_t kMostPasses = 100'000;

const Setting& Single(const Value& value, const Parameter& parameter) {
  const auto plain = value.fields.find("");
  if (plain == value.fields.end() || plain->second.size() != 1) {
    throw DescriptionError(value.place, "'{}' takes one value, not a list or a table",
                           parameter.Declaration());
  }
  return plain->second.front();
}

std::uint32_t Choose(const Setting& word, const std::map<std::string, std::uint32_t>& choices) {
  if (choices.contains(word.text)) return choices.at(word.text);
  std::vector<std::string> known;
  known.reserve(choices.size());
  for (const auto& [name, code] : choices) known.push_back(name);
  throw DescriptionError(word.place, "this is one of {}, not '{}'", Join(known, ", "), word.text);
}

ImageSampler SamplerFrom(const Value& value) {
  ImageSampler sampler{.addressing = CL_ADDRESS_CLAMP_TO_EDGE, .filter = CL_FILTER_NEAREST};
  for (const auto& [key, settings] : value.fields) {
    const Setting& word = settings.front();
    if (key == "normalized") {
      sampler.normalized = Choose(word, {{"0", 0}, {"1", 1}}) != 0;
    } else if (key == "filter") {
      sampler.filter = Choose(word, {{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}});
    } else if (key == "addressing") {
      sampler.addressing = Choose(word, {{"none", CL_ADDRESS_NONE},
                                         {"clamp", CL_ADDRESS_CLAMP},
                                         {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                         {"repeat", CL_ADDRESS_REPEAT},
                                         {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}});
    } else {
      throw DescriptionError(word.place,
                             "a sampler is a table with the keys addressing, filter and normalized");
    }
  }
  return sampler;
}

class Scheduler {
 public:
  Scheduler(const Description& description, const Names& names, const Inspector& inspector)
      : description_(description), inspector_(inspector), evaluator_(names) {
    for (const BufferEntry& buffer : description.buffers) schedule_.final_names[buffer.name] = buffer.name;
  }

  void Add(const RunEntry& run, bool timed) {
    if (run.counter && evaluator_.names().numbers.contains(run.counter->text)) {
      throw DescriptionError(run.counter->place, "a param or an outer counter has this name; choose another");
    }
    const std::size_t passes = run.repeat ? evaluator_.Whole(*run.repeat, 0) : 1;
    passes_ += passes;
    if (passes_ > kMostPasses)
      throw DescriptionError(run.place, "loops make over {} passes; repeat less", kMostPasses);
    for (std::size_t pass = 0; pass < passes; ++pass) {
      if (run.counter) evaluator_.Define(run.counter->text, static_cast<double>(pass));
      if (run.kernel) AddLaunch(run, timed && run.timed);
      for (const RunEntry& inner : run.body) Add(inner, timed && run.timed);
      for (const auto& [one, other] : run.swaps) std::swap(BufferNamed(one), BufferNamed(other));
    }
    if (run.counter) evaluator_.Forget(run.counter->text);
  }

  Schedule Take() { return std::move(schedule_); }

 private:
  void AddLaunch(const RunEntry& run, bool timed) {
    const std::string name = evaluator_.Substitute(*run.kernel);
    const auto kernel = std::ranges::find(inspector_.kernels(), name, &Signature::name);
    if (kernel == inspector_.kernels().end()) {
      throw DescriptionError(run.kernel->place, "the source has no kernel '{}'; it has {}", name,
                             ListNames(inspector_.kernels()));
    }
    for (const auto& [argument, value] : run.arguments) {
      if (std::ranges::count(kernel->parameters, argument, &Parameter::name) > 0) continue;
      throw DescriptionError(value.place, "{} has no such argument; it has {}", name,
                             ListNames(kernel->parameters));
    }
    Launch launch{.kernel = name, .global = Sizes(run.global), .timed = timed};
    launch.local = LocalSize(run, *kernel, launch.global);
    for (const Parameter& parameter : kernel->parameters) {
      launch.arguments.push_back(Bind(parameter, ValueFor(parameter, run)));
    }
    schedule_.launches.push_back(std::move(launch));
  }

  Extent Sizes(const Settings& settings) {
    Extent sizes;
    for (const Setting& size : settings) sizes.push_back(evaluator_.Whole(size));
    return sizes;
  }

  Extent LocalSize(const RunEntry& run, const Signature& kernel, const Extent& global) {
    Extent local = Sizes(run.local);
    if (!kernel.required_local.empty()) {
      Extent required = kernel.required_local;
      while (required.size() > global.size() && required.back() == 1) required.pop_back();
      if (required.size() != global.size() || !(local.empty() || local == required)) {
        throw DescriptionError((local.empty() ? run.global : run.local).front().place,
                               "{} requires a local size of {}; launch it so", kernel.name,
                               ExtentText(required));
      }
      local = required;
    }
    for (std::size_t d = 0; d < local.size(); ++d) {
      if (global[d] % local[d] == 0) continue;
      throw DescriptionError(
          run.global[d].place,
          "the local size {} does not divide the global size {}; if the kernel checks its bounds, "
          "round up with \"up({}, {})\"",
          local[d], global[d], run.global[d].text,
          run.local.empty() ? std::to_string(local[d]) : run.local[d].text);
    }
    return local;
  }

  // What `args` gives, or else the buffer, param or counter of the argument's name.
  Value ValueFor(const Parameter& parameter, const RunEntry& run) const {
    const std::string& name = parameter.name;
    if (run.arguments.contains(name)) return run.arguments.at(name);
    if (parameter.takes_buffer()
            ? schedule_.final_names.contains(name)
            : parameter.kind == Kind::kValue && evaluator_.names().numbers.contains(name)) {
      const Place place{run.place.file, run.place.line, fmt::format("argument {}", name)};
      return {place, {{"", {{name, place}}}}};
    }
    std::string remedy = fmt::format("add {} to [{}]", name, parameter.takes_buffer() ? "buffers" : "params");
    if (parameter.kind == Kind::kLocal)
      remedy = fmt::format("give its elements: args = {{ {} = 256 }}", name);
    if (parameter.kind == Kind::kSampler) {
      remedy = fmt::format("describe it: args = {{ {} = {{ filter = \"nearest\" }} }}", name);
    }
    throw DescriptionError(run.place, "nothing is bound to '{}' of {}; {}", parameter.Declaration(),
                           run.kernel->text, remedy);
  }

  Argument Bind(const Parameter& parameter, const Value& value) {
    if (parameter.takes_buffer()) return BindBuffer(parameter, Single(value, parameter));
    if (parameter.kind == Kind::kSampler) return SamplerFrom(value);
    if (parameter.kind == Kind::kValue) return Pack(parameter, value);
    const std::size_t count = evaluator_.Whole(Single(value, parameter));
    return LocalMemory{count * TypeAt(value.place, inspector_, parameter.type, {}).bytes};
  }

  std::string BindBuffer(const Parameter& parameter, const Setting& name) {
    const std::string& buffer = BufferNamed(name);
    const BufferEntry& entry = *std::ranges::find(description_.buffers, buffer, &BufferEntry::name);
    const bool wants_image = parameter.kind == Kind::kImage;
    if (wants_image && parameter.type != "image2d_t") {
      throw DescriptionError(name.place, "of images, only image2d_t can be described, not {}",
                             parameter.type);
    }
    if (wants_image != entry.width.has_value()) {
      throw DescriptionError(entry.place, "it is bound to '{}', so give it {}", parameter.Declaration(),
                             wants_image ? "a width and a height" : "a count");
    }
    BufferUse& use = schedule_.uses.try_emplace(buffer, BufferUse{parameter}).first->second;
    use.may_be_written |= !parameter.is_read_only;
    return buffer;
  }

  Scalar Pack(const Parameter& parameter, const Value& value) {
    const ElementType type = TypeAt(value.place, inspector_, parameter.type, value.FieldNames());
    if (packed_.bytes().size() < type.bytes) packed_ = HostArray(type.bytes);
    const HostArray element = packed_.Slice(0, type.bytes);
    std::ranges::fill(element.bytes(), std::byte{});
    for (const auto& [name, settings] : value.fields) {
      const Numbers lanes(element, type.bytes, FieldAt(value.place, type, name, settings.size()));
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const Setting& setting = settings[lane % settings.size()];
        const double number = evaluator_.Evaluate(setting);
        if (!lanes.type().is_floating() && (!lanes.type().Holds(number) || number != std::floor(number))) {
          throw DescriptionError(setting.place, "this comes to {}, which no {} holds", number,
                                 lanes.type().Name());
        }
        lanes.Set(lane, number);
      }
    }
    return {{element.bytes().begin(), element.bytes().end()}};
  }

  std::string& BufferNamed(const Setting& name) {
    const auto found = schedule_.final_names.find(name.text);
    if (found != schedule_.final_names.end()) return found->second;
    throw DescriptionError(name.place, "there is no buffer '{}'; [buffers] has {}", name.text,
                           ListNames(description_.buffers));
  }

  const Description& description_;
  const Inspector& inspector_;
  Evaluator evaluator_;
  Schedule schedule_;
  HostArray packed_;  // reused, since a loop can have a million arguments and a new array costs a page
  std::size_t passes_ = 0;
};

}  // namespace

Schedule MakeSchedule(const std::vector<RunEntry>& runs, const Description& description, const Names& names,
                      const Inspector& inspector) {
  Scheduler scheduler(description, names, inspector);
  for (const RunEntry& run : runs) scheduler.Add(run, true);
  return scheduler.Take();
}

ElementType TypeAt(const Place& place, const Inspector& inspector, const std::string& name,
                   const std::vector<std::string>& fields) try {
  return inspector.TypeOf(name, fields);
} catch (const opencl::BuildFailure&) {
  if (fields.empty()) throw DescriptionError(place, "the source has no type '{}' of a known size", name);
  // The compiler does not say which field it refused, so they are tried one by one.
  for (std::size_t i = 0; i + 1 < fields.size(); ++i) TypeAt(place, inspector, name, {fields[i]});
  const auto declared = inspector.outline().StructFields(name);
  throw DescriptionError(place, "{} has no field '{}' that holds numbers{}", name, fields.back(),
                         declared ? "; it has " + Join(*declared, ", ") : "");
}

Field FieldAt(const Place& place, const ElementType& type, const std::string& name, std::size_t settings) {
  const auto field = type.fields.find(name);
  if (field == type.fields.end()) {
    throw DescriptionError(place, "{} is a struct; name its fields, as in {{ x = 1 }} or \"buffer.x\"",
                           type.name);
  }
  if (settings != 1 && settings != field->second.lanes) {
    throw DescriptionError(place, "{} values are given for {} of type {}", settings, field->second.lanes,
                           field->second.number.Name());
  }
  return field->second;
}

}  // namespace clgauge
