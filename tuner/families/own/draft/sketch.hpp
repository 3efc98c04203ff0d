#pragma once

#include "tuner/families/own/declared_types.hpp"
#include "tuner/families/own/draft/kernel_text.hpp"

namespace vectune {

/// A product. A factor is a token, "/32", "@name" for an element of an array, or "?".
using Product = std::vector<std::string>;

/// A job as it is being guessed.
struct Sketch {
  struct Line {
    std::string text;
    std::string guess;  ///< The reason, if it is one.
  };
  struct Knob {
    std::string name;
    std::vector<std::int64_t> values;
    std::string guess;
  };
  /// What one of the grid's dimensions covers.
  struct Cover {
    std::string axis;
    Product per_block;
    bool is_guarded = false;
  };

  KernelText text;
  std::string kernel;  ///< With its template arguments.
  std::string dtype;   ///< Only for a kernel that takes one.
  bool guesses_types = false;
  bool has_output = false;
  std::vector<DeclaredParameter> parameters;
  std::vector<Knob> space;
  std::vector<std::string> axes;
  std::map<std::string, std::string> scalars;     ///< The axis that each whole number follows.
  std::map<std::string, Cover> covers;            ///< By "blockIdx.x".
  std::map<std::string, std::int64_t> multiples;  ///< What must divide an axis.
  std::size_t most_sides = 1;                     ///< Of any array.
  std::string block_results;  ///< The length of an array with an element for each block, if any.
  std::vector<Line> arguments;
  std::vector<Line> launch;

  bool uses(const std::string& token) const { return contains(text.body, token); }
  bool varies(const std::string& name) const { return contains(space, name, &Knob::name); }
  bool strides() const;
  bool syncs_grid() const { return text.reached.contains("this_grid"); }
};

// expressions.cpp

/// `left < axis`, or `left >= axis`. The axis may also be a product of several, or a number.
struct Guard {
  Phrase left;
  std::string axis;
};
std::vector<Guard> guards_in(const Sketch& sketch);
/// The expression multiplied out, with local variables replaced by their values. One that a guard
/// bounds becomes "<axis".
std::vector<Product> products_in(const Sketch& sketch, const Phrase& expression,
                                 const std::vector<Guard>& guards = {});
/// The expression in a job's words, or empty. `variables` come before the file's constants.
std::string as_quantity(const Sketch& sketch, const Phrase& expression,
                        const Definitions& variables = {});
/// In parentheses, if it has an operator.
std::string grouped(const std::string& quantity);
/// Its value at the default config. It may name the axes only if they are given an `extent`.
std::optional<std::int64_t> as_number(const Sketch& sketch, const std::string& quantity,
                                      std::int64_t extent = 0);

// space.cpp

bool can_name_knob(const std::string& name);
bool counts_threads(const std::string& name);
/// Any other number may be part of the problem, and varying it would change the results.
bool looks_tunable(const std::string& name);

// The steps, in their order.

/// `asked` is the kernel's name, perhaps with template arguments.
void guess_space(Sketch& sketch, const std::string& asked);
/// For a name that the file uses and leaves to its build.
void add_undefined(Sketch& sketch, const std::string& name);
void guess_axes(Sketch& sketch);
void guess_launch(Sketch& sketch);
void guess_arguments(Sketch& sketch);

/// Whether each block writes one element for all of its part, which then depends on the launch.
bool has_block_results(const Sketch& sketch);

}  // namespace vectune
