#pragma once

#include "src/export/choice.hpp"
#include "src/report/json.hpp"

namespace vectune {

/// For --help.
std::string describe_formats();
bool writes_python(const std::string& format);

/// The fields of `export --json`, of which "source" is the file.
Json export_fields(const ExportSources& from, const ExportRequest& request);

}  // namespace vectune
