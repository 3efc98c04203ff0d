#include "tuner/measure/builder.hpp"

#include <set>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

/// For nvcc, and for NVRTC.
std::vector<CompileUnit> compared_units(const CompileUnit& usual) {
  const CompileUnit unit =
      contains(words_in(usual.source), "assert") ? usual.without_assertions() : usual;
  return {unit, unit.for_nvrtc()};
}

}  // namespace

std::vector<ModulePtr> Builder::build_whole(const std::vector<std::string>& sources) {
  auto units = mapped(sources, [](const std::string& source) { return CompileUnit{source}; });
  if (usual_.nvcc) units.push_back(usual_);
  if (usual_.nvcc && compiler_.lanes() >= 4) append(units, compared_units(usual_));
  std::vector<Built> all = compiler_.build_each(units);
  all.resize(sources.size());
  return mapped(all, [](const Built& built) {
    if (!built.module) throw run_failed("the checking kernels do not compile: " + built.error);
    return built.module;
  });
}

void Builder::set_op(std::string preamble, CompileUnit usual) {
  preamble_ = std::move(preamble);
  usual_ = std::move(usual);
  compilers_agree_.reset();
}

/// Not for so few that nvcc builds them all at once.
bool Builder::drafts_pay(const std::vector<Order>& orders) const {
  std::set<std::string> programs;
  for (const auto& [plan, is_for_search] : orders) {
    const CompileUnit& unit = plan->unit;
    if (is_for_search && unit.nvcc) programs.insert(unit.nvcc->source + unit.checks);
  }
  return programs.size() > compiler_.lanes() || compilers_agree_.value_or(false);
}

bool Builder::compilers_agree() {
  if (compilers_agree_) return *compilers_agree_;
  if (!usual_.nvcc->why_only_nvcc.empty()) return false;
  const std::vector<Built> both = compiler_.build_each(compared_units(usual_));
  return compilers_agree_.emplace(both[0].module && both[0].digests == both[1].digests);
}

std::vector<Built> Builder::drafts_of(const std::vector<CompileUnit>& units,
                                      std::optional<Clock::time_point> deadline) {
  if (!compilers_agree()) return bundler_.build(compiler_, units, deadline);
  std::vector<Built> drafts =
      compiler_.build_each(mapped(units, &CompileUnit::for_nvrtc), deadline);
  for (Built& draft : drafts) {
    // Only what ptxas refuses would surely fail under nvcc too.
    if (!draft.module && !draft.timed_out && !draft.error.starts_with("ptxas")) draft = {};
  }
  return drafts;
}

std::vector<Builder::Product> Builder::build(const std::vector<Order>& orders,
                                             std::optional<Clock::time_point> deadline) {
  std::vector<Product> products(orders.size());
  const auto make =
      [&](const std::function<bool(std::size_t)>& is_due,
          const std::function<std::vector<Built>(const std::vector<CompileUnit>&)>& compile,
          bool as_drafts = false) {
        std::vector<std::size_t> due;
        for (std::size_t i = 0; i < orders.size(); ++i) {
          if (!products[i].was_tried() && is_due(i)) due.push_back(i);
        }
        const std::vector<Built> built =
            compile(mapped(due, [&](std::size_t i) { return orders[i].plan->unit; }));
        for (std::size_t k = 0; k < due.size(); ++k) products[due[k]] = {built[k], as_drafts};
      };
  const auto is_for_search = [&](std::size_t i) { return orders[i].is_for_search; };
  const auto in_time = [&](const auto& units) { return compiler_.build_each(units, deadline); };

  make([&](std::size_t i) { return orders[i].plan->follows_preamble; },
       [&](const auto& units) {
         return compiler_.build(preamble_, mapped(units, &CompileUnit::source));
       });
  make(std::not_fn(is_for_search), [&](const auto& units) { return compiler_.build_each(units); });
  const bool has_drafts = drafts_pay(orders);
  if (has_drafts)
    make(
        is_for_search, [&](const auto& units) { return drafts_of(units, deadline); }, true);
  if (!has_drafts || !deadline || Clock::now() < *deadline) make(is_for_search, in_time);
  return products;
}

}  // namespace vectune
