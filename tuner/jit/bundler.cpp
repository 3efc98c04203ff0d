#include "tuner/jit/bundler.hpp"

#include <algorithm>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

// One bad kernel fails a bundle whole.
constexpr std::size_t largest_bundle = 8;

/// Of all but its kernels.
std::string program_of(const CompileUnit& unit) {
  return fingerprint(
      join({unit.source, unit.nvcc ? unit.nvcc->tree->fingerprint + unit.nvcc->source : "",
            join(unit.options, "\t"), join(unit.variables, "\t")},
           "\n"));
}

std::string identity_of(const CompileUnit& unit) {
  return fingerprint(program_of(unit) + join(unit.kernels, "\t") + unit.checks);
}

using Bundle = std::vector<const CompileUnit*>;

CompileUnit joined(const Bundle& bundle) {
  CompileUnit whole = *bundle.front();
  for (std::size_t i = 1; i < bundle.size(); ++i) {
    append(whole.kernels, bundle[i]->kernels);
    whole.checks += bundle[i]->checks;
  }
  return whole;
}

/// Its module is loaded apart, so that a wrong config cannot spoil the device variables of another.
Built share_of(const Built& whole, const CompileUnit& unit, std::size_t first_kernel) {
  const std::string id = fingerprint(whole.module->id + identity_of(unit));
  Built share{std::make_shared<Module>(Module{id, whole.module->cubin})};
  const auto first = whole.entries.begin() + static_cast<std::ptrdiff_t>(first_kernel);
  share.entries.assign(first, first + std::ssize(unit.kernels));
  share.entries.insert(share.entries.end(), whole.entries.end() - std::ssize(unit.variables),
                       whole.entries.end());
  return share;
}

}  // namespace

std::vector<Built> Bundler::build(Compiler& compiler, const std::vector<CompileUnit>& units,
                                  std::optional<Clock::time_point> deadline) {
  const std::vector<std::string> identities = mapped(units, identity_of);
  std::map<std::string, const CompileUnit*> due;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (!built_.contains(identities[i])) due.emplace(identities[i], &units[i]);
  }
  const std::size_t room =
      std::min((due.size() + compiler.lanes() - 1) / compiler.lanes(), largest_bundle);
  std::vector<Bundle> bundles;
  std::map<std::string, std::size_t> latest;
  for (const auto& [identity, unit] : due) {
    const auto [place, is_new] = latest.try_emplace(program_of(*unit));
    if (is_new || bundles[place->second].size() == room) {
      place->second = bundles.size();
      bundles.emplace_back();
    }
    bundles[place->second].push_back(unit);
  }

  const std::vector<Built> wholes = compiler.build_each(mapped(bundles, joined), deadline);
  for (std::size_t i = 0; i < bundles.size(); ++i) {
    if (!wholes[i].was_tried()) continue;
    std::size_t first_kernel = 0;
    for (const CompileUnit* unit : bundles[i]) {
      built_[identity_of(*unit)] = bundles[i].size() == 1 ? wholes[i]
                                   : wholes[i].module     ? share_of(wholes[i], *unit, first_kernel)
                                                          : Built();
      first_kernel += unit->kernels.size();
    }
  }
  return mapped(identities, [&](const std::string& identity) {
    return built_.contains(identity) ? built_.at(identity) : Built();
  });
}

}  // namespace vectune
