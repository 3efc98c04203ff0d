#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace vectune {

/// Each target defines it. An exception that leaves it is a finding.
void fuzz(std::string_view input);

/// False if `parse` throws bad input, which is the one failure that a parser may have.
bool accepts(const std::function<void()>& parse);

/// Aborts unless the claim holds, so that libFuzzer keeps the input.
void require_that(bool holds, std::string_view claim, std::string_view subject = {});

/// This process's own folder, with a copy of configs/examples/. `read_file` refuses all else.
const std::filesystem::path& scratch_folder();

/// Writes a file in that folder and returns its path.
std::filesystem::path scratch_file(std::string_view name, std::string_view content);

}  // namespace vectune
