#include "tuner/jit/compiler.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "tuner/core/text.hpp"
#include "tuner/jit/log.hpp"
#include "tuner/jit/nvcc.hpp"
#include "tuner/jit/server.hpp"

namespace vectune {

namespace {

// Each child holds about 70 MB.
constexpr int most_lanes = 16;
// Larger batches spread a program's fixed cost better, but one bad kernel fails them whole.
constexpr std::size_t definitions_per_batch = 24;
constexpr auto patience = std::chrono::seconds(60);
// A file that includes torch's headers takes nvcc most of a minute.
constexpr auto patience_with_nvcc = std::chrono::seconds(180);
constexpr auto patience_with_includes = std::chrono::seconds(15);

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Clock::duration patience_with(const CompileUnit& unit) {
  return unit.nvcc ? patience_with_nvcc : patience;
}

std::string lost_child(bool has_died) {
  return has_died ? "the compiler crashed" : "the compiler did not finish";
}

}  // namespace

Compiler::Compiler(int arch, int cuda_version, const std::filesystem::path& cache_folder)
    : arch_(arch),
      cuda_version_(cuda_version),
      cache_(cache_folder),
      lanes_(std::min(usable_cores(), most_lanes)) {}

std::string Compiler::name(const CompileUnit& unit) {
  if (is_for_nvcc(unit)) return "nvcc " + version_text(nvcc_facts().version);
  if (!nvrtc_name_.empty()) return nvrtc_name_;
  send(lanes_.front(), {arch_, cuda_version_});
  const auto reply = lanes_.front().child->receive();
  if (!reply) throw run_failed("NVRTC crashed as it loaded: reinstall the CUDA toolkit");
  return nvrtc_name_ = decode<std::string>(*reply);
}

std::string Compiler::nvcc_misfit() const {
  const NvccFacts& nvcc = nvcc_facts();
  return nvcc.version == 0
             ? "there is no nvcc in PATH, CUDA_HOME or /usr/local/cuda"
             : misfit_of("nvcc", nvcc.version, nvcc.architectures, arch_, cuda_version_);
}

bool Compiler::is_for_nvcc(const CompileUnit& unit) const {
  if (!unit.nvcc) return false;
  const std::string misfit = nvcc_misfit();
  if (misfit.empty() || unit.nvcc->why_only_nvcc.empty()) return misfit.empty();
  throw run_failed(fmt::format("{}, and {}", unit.nvcc->why_only_nvcc, misfit));
}

/// Of all that decides the code.
std::string Compiler::key_of(const std::string& preamble_key, const CompileUnit& unit) {
  const std::string program =
      is_for_nvcc(unit)
          ? fmt::format("{}{} {}{}\n{}", nvcc_facts().identity, unit.nvcc->tree->fingerprint,
                        unit.nvcc->special_arch, unit.nvcc->special_suffix, unit.nvcc->source)
          : name() + '\n' + unit.source;
  return fingerprint(fmt::format("{} sm_{} {}\n{}\n{}\n{}\n{}", preamble_key, arch_, unit.is_users,
                                 fmt::join(unit.options, "\t"), fmt::join(unit.kernels, "\t"),
                                 fmt::join(unit.variables, "\t"), program + unit.checks));
}

std::vector<Built> Compiler::build(const std::string& preamble,
                                   const std::vector<std::string>& definitions) {
  const auto unit_of = [](const std::string& definition) { return CompileUnit{definition}; };
  return build(preamble, mapped(definitions, unit_of), definitions_per_batch, {});
}

std::vector<Built> Compiler::build_each(const std::vector<CompileUnit>& units,
                                        std::optional<Clock::time_point> deadline) {
  return build("", units, 1, deadline);
}

Compiled Compiler::ask(const CompileOrder& order, Clock::duration limit) {
  Lane& lane = lanes_.front();
  send(lane, order);
  const bool ready =
      Channel::wait_for_any(std::array{&lane.child->channel()}, lane.start + limit).has_value();
  if (const auto reply = ready ? lane.child->receive() : std::nullopt)
    return decode<Compiled>(*reply);
  lane.child.reset();
  return {{.log = lost_child(ready)}};
}

Listing Compiler::listing(const CompileUnit& unit) {
  CompileOrder order = order_for(unit);
  order.settings.options.emplace_back("--ptxas-options=-v");
  order.settings.wants_ptx = true;
  const auto [cubin, log, entries, ptx] = ask(order, patience_with(unit)).compilation;
  return {cubin, ptx, entries, log, cubin.empty() ? first_error(log, unit) : ""};
}

std::vector<std::filesystem::path> Compiler::files_of(const std::filesystem::path& source,
                                                      const CompilerFlags& flags) {
  if (!nvcc_misfit().empty()) return {};
  const auto tree = std::make_shared<SourceTree>(live_tree(source, flags));
  CompileOrder order = order_for({.options = flags.options, .nvcc = NvccUnit{tree}});
  order.only_lists_files = true;
  std::vector<std::filesystem::path> files;
  for (const std::string& path : ask(order, patience_with_includes).compilation.entries) {
    if (const std::filesystem::path file = users_file(*tree, path); !file.empty())
      add_once(files, file);
  }
  return files;
}

std::vector<Built> Compiler::build(const std::string& preamble,
                                   const std::vector<CompileUnit>& units, std::size_t largest_batch,
                                   std::optional<Clock::time_point> deadline) {
  const std::string preamble_key = fingerprint(preamble);
  std::vector<std::string> keys;
  std::set<std::string> queued;
  Batch missing;
  for (const CompileUnit& unit : units) {
    const std::string& key = keys.emplace_back(key_of(preamble_key, unit));
    const Cached cached = cache_.find(key);
    const bool is_built = cached.module &&
                          cached.entries.size() == unit.kernels.size() + unit.variables.size() &&
                          (!unit.is_users || cached.digests.size() >= unit.kernels.size());
    const bool is_old = renewed_ && unit.is_users && renewed_->insert(key).second;
    if ((!is_built || is_old) && !failures_.contains(key) && queued.insert(key).second) {
      missing.push_back({key, &unit});
    }
  }

  const std::size_t turns =
      (missing.size() + lanes_.size() * largest_batch - 1) / (lanes_.size() * largest_batch);
  std::vector<Batch> batches(std::min(missing.size(), turns * lanes_.size()));
  for (std::size_t i = 0; i < missing.size(); ++i)
    batches[i % batches.size()].push_back(missing[i]);
  std::ranges::reverse(batches);
  compile(preamble, std::move(batches), deadline);

  return mapped(keys, [&](const std::string& key) {
    const Cached cached = cache_.find(key);
    return failures_.contains(key)
               ? failures_[key]
               : Built{
                     .module = cached.module, .entries = cached.entries, .digests = cached.digests};
  });
}

void Compiler::compile(const std::string& preamble, std::vector<Batch> queue,
                       std::optional<Clock::time_point> deadline) {
  const auto is_busy = [](const Lane& lane) { return !lane.batch.empty(); };
  while (!queue.empty() || std::any_of(lanes_.begin(), lanes_.end(), is_busy)) {
    for (Lane& lane : lanes_) {
      if (is_busy(lane) || queue.empty()) continue;
      lane.batch = std::move(queue.back());
      queue.pop_back();
      CompileUnit whole = *lane.batch.front().unit;
      whole.source = preamble;
      for (const Source& kernel : lane.batch) whole.source += kernel.unit->source;
      send(lane, order_for(whole));
    }
    collect_one(queue);
    if (deadline && Clock::now() > *deadline) queue.clear();
  }
}

CompileOrder Compiler::order_for(const CompileUnit& unit) {
  CompileOrder order{arch_,
                     cuda_version_,
                     unit.source + unit.checks,
                     {unit.options, unit.kernels, unit.is_users},
                     unit.kernels.size()};
  append(order.settings.names, unit.variables);
  if (!is_for_nvcc(unit)) return order;
  const NvccUnit& nvcc = *unit.nvcc;
  if (!scratch_) scratch_.emplace();
  order.source = nvcc.source + unit.checks;
  order.folder = scratch_->file(std::to_string(++orders_));
  order.target =
      fmt::format("sm_{}{}", arch_, nvcc.special_arch == arch_ ? nvcc.special_suffix : "");
  order.tree = *nvcc.tree;
  return order;
}

void Compiler::send(Lane& lane, const CompileOrder& order) {
  if (!lane.child) lane.child = std::make_unique<Child>(compiler_role);
  lane.child->channel().send(encode(order));
  lane.start = Clock::now();
}

/// Waits for one batch. A failed one is halved and queued again, until the culprit stands alone.
void Compiler::collect_one(std::vector<Batch>& queue) {
  std::vector<Lane*> busy;
  for (Lane& lane : lanes_) {
    if (!lane.batch.empty()) busy.push_back(&lane);
  }
  std::sort(busy.begin(), busy.end(), [](auto* a, auto* b) { return a->start < b->start; });
  const auto channels = mapped(busy, [](const Lane* each) { return &each->child->channel(); });
  const auto ready = Channel::wait_for_any(
      channels, busy.front()->start + patience_with(*busy.front()->batch.front().unit));
  Lane& lane = *busy[ready.value_or(0)];
  const Batch batch = std::exchange(lane.batch, {});
  slowest_ = std::max(slowest_, Clock::now() - lane.start);

  Built failure;
  if (const auto reply = ready ? lane.child->receive() : std::nullopt; !reply) {
    lane.child.reset();
    failure = {nullptr, lost_child(ready.has_value()), true};
  } else if (auto [result, digests] = decode<Compiled>(*reply); result.cubin.empty()) {
    failure.error = first_error(result.log, *batch.front().unit);
    if (failure.error.empty()) failure.error = lost_child(true);
  } else {
    cache_.add(mapped(batch, &Source::key), std::move(result.cubin), result.entries, digests);
    return;
  }
  if (batch.size() == 1) {
    failures_[batch.front().key] = failure;
  } else {
    const auto middle = batch.begin() + std::ssize(batch) / 2;
    queue.emplace_back(batch.begin(), middle);
    queue.emplace_back(middle, batch.end());
  }
}

int likely_arch(const CompilerFlags& flags) {
  return contains(nvcc_facts().architectures, flags.arch) ? flags.arch : usual_arch;
}

std::string nvrtc_warning(const std::string& cause, const std::string& file) {
  return fmt::format(
      "{}. So NVRTC compiles {}, and may make other code of it than nvcc would: it gets no host "
      "code or host "
      "headers, lacks macros such as __NVCC__, and has other overloads of pow and another int64_t",
      cause, one_line(file));
}

std::vector<std::filesystem::path> files_that_nvcc_reads(const std::filesystem::path& source,
                                                         const CompilerFlags& flags) {
  return Compiler(likely_arch(flags), any_cuda_version, {}).files_of(source, flags);
}

}  // namespace vectune
