#include "tuner/families/own/contents.hpp"

namespace vectune {

std::vector<std::string> contents_keys() { return {}; }
void read_contents(const toml::table&, const OwnKernel&, Operand&) {}
bool has_expected(const Operand&) { return false; }
std::string contents_fingerprint(const Operand&) { return {}; }
std::vector<std::filesystem::path> contents_files(const Operand&) { return {}; }
void require_contents(const Op&, const Array&, const Problem&) {}

}  // namespace vectune
