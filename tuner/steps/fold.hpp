#pragma once

// Passes that shorten the templates' text for an export. They read lines, and so rely on the layout
// that clang-format gives.

#include <map>
#include <set>
#include <string>
#include <vector>

namespace vectune {

using Lines = std::vector<std::string>;
using Words = std::set<std::string>;

/// Conditions, as the templates spell them, that have one value in all of an export.
using Facts = std::map<std::string, bool>;

Lines lines_of(std::string_view text);
/// With no empty conditional, and no blank line that separates nothing.
std::string text_of(const Lines& lines);

/// The names in a line, outside its strings and its comment.
std::vector<std::string> names_in(std::string_view line);
std::size_t count_name(const Lines& lines, const std::string& name);
std::size_t indent_of(const std::string& line);
void replace_all(std::string& text, std::string_view from, std::string_view to);

/// Keeps only the branch that is taken of each `#if`, `if constexpr` and `= a ? b : c` in `facts`.
Lines folded(const Lines& lines, const Facts& facts);

/// Drops the declarations and the members that nothing reaches from `roots`, going by names.
Lines pruned(const Lines& lines, Words roots);

/// Writes a macro of one parameter out in the place of its use, if it has just one.
void inline_macro(Lines& lines, const std::string& name);

/// The same for a function whose one call passes the parameters' own names.
void inline_function(Lines& lines, const std::string& name);

/// The same for a function that only returns a sum or a product, and is last in an expression.
void inline_expression(Lines& lines, const std::string& name);

/// The same for `for_each_tile`, with its caller's lambda in the place of `work`.
void inline_tile_loop(Lines& lines);

/// Takes the loops over a thread's vectors out of the flattened plain kernel, if it has just one.
void inline_single_turns(Lines& lines);

/// Turns `input<T>(v, k, i)` and `output` into pointer arithmetic, for arrays that lie apart.
void inline_addresses(Lines& lines);

/// For code with one op and one config: the structs' members become plain constants and functions,
/// and `Op` and `Config` are no longer parameters.
Lines flattened(const Lines& lines, const Words& structs);

}  // namespace vectune
