#pragma once

#include <functional>
#include <memory>

#include "tuner/core/text.hpp"
#include "tuner/op/operand.hpp"
#include "tuner/op/plan.hpp"
#include "tuner/op/templates.hpp"

namespace vectune {

#include "templates/probe/probe_types.cuh"

class Op;
using OpPtr = std::shared_ptr<const Op>;
struct Dispatch;
struct Function;
using Warn = std::function<void(const std::string&)>;
class Quantities;

/// What one exported function chooses among several ops by, in its second parameter.
struct Variant {
  std::string parameter;  ///< "k"
  int value = 0;          ///< From 1.
  std::string flag;       ///< That asks for some values.
  bool is_asked = true;   ///< Else the request named no value, and stands for any that has results.
};

/// One of several ops that reach the same goal, and so are shown side by side.
struct Way {
  std::string goal;     ///< Follows "Ways to".
  std::string results;  ///< What they are called, in the plural.
  std::vector<std::string> options;
  std::vector<std::string> choices;  ///< One for each option.
};

/// What is known of an op whatever its dtype and size.
struct Description {
  std::string key;    ///< What results are stored under: a part of the database's format.
  std::string title;  ///< For people and JSON.
  std::string name;   ///< What exports are called.
  std::string text;   ///< What it computes, in its operands' names.
  std::string flags;  ///< That ask for it, each after a space and quoted for a shell.
  std::string job;    ///< The job file that defines it, if its key does not.
  std::string noun = "this op";      ///< In messages about ops like it.
  std::vector<std::string> formats;  ///< That it is exported as. Empty for all.

  std::vector<std::string> axes = {"n"};
  std::vector<Operand> operands;   ///< In the kernels' order, with any scratch last.
  std::vector<Operand> signature;  ///< In an export's. See `signature_of`.
  /// What each result must be, unless there is a reference. With no names, it reads and writes the
  /// arrays in their order.
  NamedFormula formula;
  int flops_per_element = 0;
  int launch_count = 1;  ///< How many launches a call waits for.

  /// Each result needs only the inputs at its own index, so that an output may be an input.
  bool is_pointwise = false;
  /// Its kernels are right at any size and on any GPU. Else only what tuning has checked is known.
  bool is_general = true;
  /// Its configs are built for one extent of the last axis, and serve no other. An export has
  /// general kernels, of the default config, for the rest.
  bool fits_width = false;
  /// As a dependent launch it fetches its inputs while it waits, which can pay at any size.
  bool fetches_early = false;
  bool is_correctly_rounded = false;
  unsigned size_multiple = 1;  ///< Of every N that it takes.
  int arch = 0;                ///< That its compiler flags name, if any.
  OpPtr precise;               ///< The same without --fast-math, if it has that.
  std::optional<Variant> variant;
  std::optional<Way> way;

  /// Whether a config is the same code at both shapes.
  bool shares_kernels(const Extents& a, const Extents& b) const {
    return !fits_width || a.back() == b.back();
  }
};

/// How results are held against the formula or the reference.
struct Check {
  Dtype working = Dtype::f64;  ///< What each operation rounds to.
  Program::Shape indexing{};   ///< Where the formula's inputs lie.
  bool is_exact = false;       ///< Also for subnormals, infinities, NaN and the sign of a zero.
  bool any_order = false;      ///< The inputs are added, in an order that is not known.
  bool by_tolerance = false;   ///< Its plans are checked so, not by bounds.
  bool by_rows = false;  ///< By the bounds of a formula with subscripts, dtypes and reductions.
  std::optional<double> tolerance;  ///< If not each dtype's usual one.
};

/// An array at one problem.
struct Array : Operand {
  std::uint64_t elements = 0;
  Dtype element = Dtype::f16;

  std::uint64_t bytes() const { return elements * element_bytes(element); }
};

/// What is computed: a description, and what its family works out from it. See
/// docs/architecture.md.
class Op : public Description, public std::enable_shared_from_this<Op> {
 public:
  /// The templates must outlive it.
  Op(Description description, const Templates& all)
      : Description(std::move(description)), templates(all) {}
  virtual ~Op() = default;

  // Needs. The first three throw bad input.
  virtual void require_dtype(Dtype dtype) const;
  virtual void require_shape(const Extents&) const {}
  virtual void require_tunable(const Problem&) const {}
  /// For a job that names none. Throws bad input if there is no telling.
  virtual Dtype usual_dtype() const { return Workload().dtype; }
  virtual std::vector<std::string> warnings() const { return {}; }
  /// Those that concern only its exports.
  virtual std::vector<std::string> export_warnings() const { return {}; }
  /// The user's files that it was made from, beside its job.
  virtual std::vector<std::filesystem::path> files() const { return {}; }

  // Work.
  /// What its arrays' lengths may name.
  Quantities quantities(const Problem& problem) const;
  /// The scratch of an op that is not general counts one element here: see `most_scratch`.
  std::vector<Array> arrays(const Problem& problem) const;
  /// For each scratch array, the most elements that any config may use.
  virtual std::vector<std::uint64_t> most_scratch(const Problem& problem, int sm_count) const;
  /// Of the operand among the arrays.
  std::size_t array_index(const std::string& operand) const;
  bool has_scratch() const { return operands.back().role == Operand::Role::scratch; }
  /// The size of its arrays together, in which one that is updated counts once.
  std::uint64_t footprint_bytes(const Problem& problem) const;
  /// What one call has to read and write. Scratch and padding do not count.
  virtual std::uint64_t bytes_moved(const Problem& problem) const;
  std::uint64_t flops(const Problem& problem) const { return problem.n * flops_per_element; }

  // Space.
  const SpaceRules& rules() const;
  const Config& default_config() const { return rules().default_config(); }
  /// A stored config as today's space spells it, or nothing if it may not run on the target.
  std::optional<Config> revived(const Config& stored, const Target& target) const;
  /// The shape at which rules are hardest on a config that won at `tuned`, of those that it serves.
  Extents hardest_shape(const Extents& tuned) const;
  /// Nothing if it names a parameter or a value that today's templates lack.
  std::optional<Config> completed(const Config& stored) const;
  /// What to warn of if a config that won at another size is to serve the target.
  virtual std::optional<std::string> misfit(const Config&, const Target&, bool /*stale*/) const {
    return {};
  }
  /// Whether the winners of another op are worth trying.
  virtual bool learns_from(const Op&) const { return false; }

  // Launches.
  virtual Plan plan(const Problem& problem, const Config& config, int sm_count) const = 0;
  /// The device code that all its plans of a dtype share.
  virtual std::string preamble(Dtype) const { return {}; }
  /// Changes when its kernels do, which makes older results stale.
  virtual std::string source_fingerprint(Dtype dtype) const = 0;

  // Check.
  virtual Check check(Dtype dtype) const = 0;
  virtual std::optional<Plan> reference(const Problem&, int /*sm_count*/) const { return {}; }
  /// Whether the size itself leaves some array without the alignment that most kernels need.
  virtual bool is_ragged(const Problem&) const { return false; }

  // Host code. The functions are this op's, one for each dtype.
  virtual std::string header(const std::vector<Function>& functions, const Warn& warn) const = 0;
  /// A Python module with one function of that name. Throws bad input for a name that it cannot
  /// have.
  virtual std::string torch_module(const std::vector<Function>& functions,
                                   const std::string& called, const Warn& warn) const = 0;
  /// Device source for the dispatch's one config, with its launch formulas in a comment. Only for
  /// an op that has the format.
  virtual std::string bare_kernel(const Dispatch&, const std::string& /*called*/) const {
    return {};
  }
  /// To follow the header in a self-test: each function again in `vectune_reference`, if it has a
  /// reference.
  virtual std::string reference_header(const std::vector<Function>&) const { return {}; }
  /// An operand's amount, as C++ in variables named as the axes, and `sms`.
  virtual std::string cpp_amount(const Operand& operand, const Workload&) const {
    return operand.amount;
  }
  /// The ops of its exported function, by their variant's value. Throws bad input if one of `asked`
  /// is not among them.
  virtual std::vector<OpPtr> variants(const std::vector<OpPtr>& /*asked*/) const {
    return {shared_from_this()};
  }

  /// "add_f16"
  std::string function_name(Dtype dtype) const { return name + '_' + name_of(dtype); }

  const Templates& templates;

 protected:
  virtual SpaceDefinition space_definition() const = 0;
  /// For limits that its rules do not state.
  virtual bool admits(const Config&, const Target&) const { return true; }

 private:
  mutable std::optional<SpaceRules> rules_;
};

/// "add f16 cold", and "add f16 cold at 2^20".
std::string describe(const std::string& title, const Workload& workload);
std::string describe(const std::string& title, const Problem& problem);
/// " --dtype f16 --cache cold"
std::string flags_of(const Workload& workload);

}  // namespace vectune
