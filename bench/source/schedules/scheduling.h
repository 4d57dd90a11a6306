#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "contract/terms.h"
#include "model/device.h"
#include "source/decline.h"
#include "source/nest/form.h"
#include "source/rewrite.h"
#include "source/schedules.h"

namespace clgauge::source::nest {

// What a schedule is given. It changes the kernel and says on which terms, or throws Decline with the reason.
// The request's launches are only hints: the kernel must be right for every launch that meets the terms.
class Scheduling : public Change {
 public:
  Scheduling(Kernel lifted, const Device& device, const RewriteRequest& request);

  Kernel kernel;

  const Device& device() const { return *device_; }
  const std::vector<Launch>& launches() const { return request_->launches; }
  const Launch& LargestLaunch() const;
  std::size_t Dimensions() const;  // the most of any launch

  // Of an integer that the host can compute: one of arguments, sizes and constants, with nothing that wraps
  // around. The conditions under which that holds are added to `needs`.
  std::optional<contract::Expression> OnHost(const Expr& resolved,
                                             std::vector<contract::Condition>& needs) const;
  std::optional<std::int64_t> GreatestOf(const contract::Expression& value) const;  // in the launches
  std::size_t IndexOf(const Expr& parameter) const;
  bool IsParameter(const Expr& variable) const;

  // These add conditions if all the launches meet them. Otherwise they add none, or decline.
  bool TryRequire(const std::vector<contract::Condition>& conditions);
  void Require(const contract::Condition& condition, const std::string& otherwise);

  // That nothing in the block writes, or even reads, what lies in `root`, under any other name.
  bool TryRequireUnaliased(const Expr& root, const Block& block, bool minds_reads);

  void RequireIntIndices(const Expr& root, std::int64_t element_bytes);  // fewer than 2^31 elements
  std::array<std::int64_t, 3> RequireLocalSize();                        // the one that the launches have

  // A parameter that the host computes. One that it has already is not added again.
  Expr AddArgument(const std::string& name, const contract::Expression& value, const Type& type = kInt);

  // A function for the kernel to call, unless it has that one already. `text` gets the name that it is given.
  std::string AddFunction(const std::string& name, const std::string& comment,
                          const std::function<std::string(const std::string&)>& text);

 private:
  bool Holds(const contract::Condition& condition) const;
  void ForEachCall(const std::function<void(const contract::Call&)>& use) const;
  std::string FreshName(const std::string& wanted) const;

  const Device* device_;
  const RewriteRequest* request_;
  std::size_t given_parameters_;
  std::map<std::string, std::string> functions_;  // by the name that was asked for
};

// Each schedule's file defines one of these, as
//   const Registration kUnrollLoops(UnrollLoops);
class Registration {
 public:
  template <typename Parameters>
  explicit Registration(void (*apply)(Scheduling&, const Parameters&), bool inlines_all = false) {
    Add(Parameters::kName, inlines_all, [apply](Scheduling& scheduling, const RewriteRequest& request) {
      apply(scheduling, ParametersIn<Parameters>(request));
    });
  }

 private:
  static void Add(const char* name, bool inlines_all,
                  const std::function<void(Scheduling&, const RewriteRequest&)>& apply);
};

inline constexpr bool kInlinesAll = true;  // for a schedule that must see into every helper

}  // namespace clgauge::source::nest
