#pragma once

#include "tuner/families/own/kernel.hpp"
#include "tuner/families/request.hpp"
#include "tuner/lang/toml_values.hpp"

namespace vectune {

/// The keys of an array's table that say what it holds.
std::vector<std::string> contents_keys();

/// Reads those into the array. Files are sought from the job's folder. Throws bad input.
void read_contents(const toml::table& table, const OwnKernel& own, Operand& array);

/// After the arguments are read. Paths are from the working folder.
void apply_data_flags(const DataFlags& flags, OwnKernel& own);

/// Whether a file says what the array must hold after a call.
bool has_expected(const Operand& array);

/// Changes with what the array holds, or must hold.
std::string contents_fingerprint(const Operand& array);

/// The data files that the array names.
std::vector<std::filesystem::path> contents_files(const Operand& array);

/// Throws bad input if the array's type, or its length at the problem, does not suit its contents.
void require_contents(const Op& op, const Array& array, const Problem& problem);

}  // namespace vectune
