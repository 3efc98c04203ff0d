#include "tuner/measure/builder.hpp"

#include <set>

namespace vectune {

ModulePtr Builder::build_whole(const std::string& source) {
  const Built built = compiler_.build("", {source}).front();
  if (!built.module) throw run_failed("the checking kernels do not compile: " + built.error);
  return built.module;
}

void Builder::set_op(std::string preamble, CompileUnit usual) {
  preamble_ = std::move(preamble);
  usual_ = std::move(usual);
  compilers_agree_.reset();
}

/// Not for so few that nvcc builds them all at once.
bool Builder::drafts_pay(const std::vector<Order>& orders) {
  if (compilers_agree_) return *compilers_agree_;
  std::set<std::string> programs;
  for (const auto& [plan, is_for_search] : orders) {
    if (is_for_search && plan->unit.nvcc) programs.insert(plan->unit.nvcc->source);
  }
  if (programs.size() <= compiler_.lanes() || !usual_.nvcc->why_only_nvcc.empty()) return false;
  const std::vector<Built> both = compiler_.build_each({usual_, usual_.for_nvrtc()});
  return compilers_agree_.emplace(both[0].module && both[0].digests == both[1].digests);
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
        const std::vector<Built> built = compile(mapped(due, [&](std::size_t i) {
          return as_drafts ? orders[i].plan->unit.for_nvrtc() : orders[i].plan->unit;
        }));
        for (std::size_t k = 0; k < due.size(); ++k) {
          // Only what ptxas refuses would surely fail under nvcc too.
          const bool stands =
              built[k].module || built[k].timed_out || built[k].error.starts_with("ptxas");
          if (!as_drafts || stands) products[due[k]] = {built[k], as_drafts};
        }
      };
  const auto is_for_search = [&](std::size_t i) { return orders[i].is_for_search; };
  const auto in_time = [&](const auto& units) { return compiler_.build_each(units, deadline); };

  make([&](std::size_t i) { return orders[i].plan->follows_preamble; },
       [&](const auto& units) {
         return compiler_.build(preamble_, mapped(units, &CompileUnit::source));
       });
  make(std::not_fn(is_for_search), [&](const auto& units) { return compiler_.build_each(units); });
  const bool has_drafts = drafts_pay(orders);
  if (has_drafts) make(is_for_search, in_time, true);
  if (!has_drafts || !deadline || Clock::now() < *deadline) make(is_for_search, in_time);
  return products;
}

}  // namespace vectune
