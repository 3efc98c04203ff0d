#pragma once

// What the families that take expressions share.

#include "tuner/families/family.hpp"

namespace vectune {

/// What a request asks for: one of a family's named ops, or with no name, the user's own text.
struct NamedExpression {
  std::string name;
  std::string text;
  std::vector<std::string> scalars;
  std::string types;  ///< As for --types.
};

/// `name` is "expr", or that of one of `named`.
NamedExpression asked_expression(const std::string& name, const OpRequest& request,
                                 const std::vector<NamedExpression>& named);
/// " --expr 'y = k * x' --scalar k"
std::string expression_flags(const NamedExpression& expression);

std::vector<OpOption> expression_options();
bool asks_for_fast_math(const OpRequest& request);
/// Takes the mark of --fast-math off the end of a key, and says whether it was there.
bool take_fast_math(std::string_view& key);
/// Makes the op the fast twin of `precise`.
void mark_fast_math(Description& op, OpPtr precise);

/// For names that an expression takes for arrays, and its author probably did not.
std::vector<std::string> misread_names(const Op& op);

/// A number in C++, of the type that `dtype` computes in.
std::string literal(double number, Dtype dtype);
/// The templates' function for an operation, such as "F32::add".
std::string function_of(Operation operation, Dtype dtype, bool fast_math);

}  // namespace vectune
