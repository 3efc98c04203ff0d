#pragma once

// Reads the values of a job file.

#include "tuner/lang/toml.hpp"

namespace vectune {

std::string text_of(std::string_view key, const toml::node& node);
/// One value or a list, each as text.
std::vector<std::string> texts_of(std::string_view key, const toml::node& node);

/// "job.toml:7"
std::string line_in(const std::string& path, const toml::source_region& region);

}  // namespace vectune
