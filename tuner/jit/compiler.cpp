#include "tuner/jit/compiler.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "tuner/core/text.hpp"
#include "tuner/cuda/nvrtc.hpp"
#include "tuner/jit/log.hpp"

namespace vectune {
namespace {

// Each child holds about 70 MB.
constexpr int most_workers = 16;
// Larger batches spread a program's fixed cost better, but one bad kernel fails them whole.
constexpr std::size_t definitions_per_batch = 24;
constexpr auto patience = std::chrono::seconds(60);

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 100, version % 100); }

/// What follows the source in a key: all else that decides the code.
std::string settings_text(const CompileUnit& unit) {
  if (unit.options.empty() && unit.kernels.empty() && !unit.is_users) return "";
  return fmt::format("\n{}\n{}\n{}", fmt::join(unit.options, "\t"), fmt::join(unit.kernels, "\t"),
                     unit.is_users);
}

std::string lost_child(bool has_died) {
  return has_died ? "the compiler crashed" : "the compiler did not finish";
}

void require_fit(const Nvrtc& nvrtc, int arch, int cuda_version) {
  const std::string name = "NVRTC " + version_text(nvrtc.version());
  if (nvrtc.version() / 100 > cuda_version / 100) {
    const int major = cuda_version / 100;
    throw run_failed(fmt::format(
        "{} is too new for this driver, which runs CUDA {}. Update the driver{}", name,
        version_text(cuda_version),
        major >= 12 ? fmt::format(", or name a CUDA {} toolkit in CUDA_HOME", major) : ""));
  }
  const std::vector<int> known = nvrtc.architectures();
  if (std::count(known.begin(), known.end(), arch) == 0) {
    throw run_failed(
        fmt::format("{} cannot compile for this GPU (sm_{}). Name a toolkit that can in CUDA_HOME",
                    name, arch));
  }
}

}  // namespace

Compiler::Compiler(int arch, int cuda_version, const std::filesystem::path& cache_folder)
    : arch_(arch),
      cuda_version_(cuda_version),
      cache_(cache_folder),
      workers_(std::min(usable_cores(), most_workers)) {
  const auto& child = workers_.front().child = std::make_unique<Child>(compiler_role);
  child->channel().send({{"arch", arch_}, {"cuda_version", cuda_version_}});
  Message reply;
  if (!child->receive(reply))
    throw run_failed("NVRTC crashed as it loaded: reinstall the CUDA toolkit");
  name_ = reply.at("name");
}

std::vector<Built> Compiler::build(const std::string& preamble,
                                   const std::vector<std::string>& definitions) {
  std::vector<CompileUnit> units;
  units.reserve(definitions.size());
  for (const std::string& definition : definitions) units.push_back({definition});
  return build(preamble, units, definitions_per_batch);
}

std::vector<Built> Compiler::build_each(const std::vector<CompileUnit>& units) {
  return build("", units, 1);
}

Listing Compiler::listing(const CompileUnit& unit) {
  CompileUnit verbose = unit;
  verbose.options.emplace_back("--ptxas-options=-v");
  Worker& worker = workers_.front();
  send(worker, verbose, true);
  const bool ready =
      Channel::wait_for_any(std::array{&worker.child->channel()}, worker.deadline).has_value();
  Message reply;
  if (!ready || !worker.child->receive(reply)) {
    worker.child.reset();
    return {.error = lost_child(ready)};
  }
  Listing listing = {reply.at("cubin"), reply.at("ptx"), reply.at("entries"), reply.at("log")};
  if (listing.cubin.empty()) listing.error = first_error(listing.log, unit);
  return listing;
}

std::vector<Built> Compiler::build(const std::string& preamble,
                                   const std::vector<CompileUnit>& units,
                                   std::size_t largest_batch) {
  const std::string shared = fingerprint(fmt::format("{} sm_{}\n{}", name_, arch_, preamble));
  std::vector<std::string> keys;
  std::set<std::string> queued;
  Batch missing;
  for (const CompileUnit& unit : units) {
    const std::string& key =
        keys.emplace_back(fingerprint(shared + unit.source + settings_text(unit)));
    const Cached cached = cache_.find(key);
    const bool is_built = cached.module && cached.entries.size() == unit.kernels.size();
    if (!is_built && !failures_.contains(key) && queued.insert(key).second) {
      missing.push_back({key, &unit});
    }
  }

  const std::size_t turns =
      (missing.size() + workers_.size() * largest_batch - 1) / (workers_.size() * largest_batch);
  std::vector<Batch> batches(std::min(missing.size(), turns * workers_.size()));
  for (std::size_t i = 0; i < missing.size(); ++i)
    batches[i % batches.size()].push_back(missing[i]);
  compile(preamble, std::move(batches));

  std::vector<Built> built;
  built.reserve(keys.size());
  for (const std::string& key : keys) {
    const Cached cached = cache_.find(key);
    built.push_back(failures_.contains(key)
                        ? failures_[key]
                        : Built{.module = cached.module, .entries = cached.entries});
  }
  return built;
}

void Compiler::compile(const std::string& preamble, std::vector<Batch> queue) {
  const auto is_busy = [](const Worker& worker) { return !worker.batch.empty(); };
  while (!queue.empty() || std::any_of(workers_.begin(), workers_.end(), is_busy)) {
    for (Worker& worker : workers_) {
      if (is_busy(worker) || queue.empty()) continue;
      worker.batch = std::move(queue.back());
      queue.pop_back();
      CompileUnit whole = *worker.batch.front().unit;
      whole.source = preamble;
      for (const Source& kernel : worker.batch) whole.source += kernel.unit->source;
      send(worker, whole, false);
    }
    collect_one(queue);
  }
}

void Compiler::send(Worker& worker, const CompileUnit& unit, bool wants_ptx) const {
  if (!worker.child) worker.child = std::make_unique<Child>(compiler_role);
  worker.child->channel().send({{"arch", arch_},
                                {"cuda_version", cuda_version_},
                                {"source", unit.source},
                                {"options", unit.options},
                                {"kernels", unit.kernels},
                                {"is_users", unit.is_users},
                                {"wants_ptx", wants_ptx}});
  worker.deadline = Clock::now() + patience;
}

/// Waits for one batch. A failed one is halved and queued again, until the culprit stands alone.
void Compiler::collect_one(std::vector<Batch>& queue) {
  std::vector<Worker*> busy;
  for (Worker& worker : workers_) {
    if (!worker.batch.empty()) busy.push_back(&worker);
  }
  std::sort(busy.begin(), busy.end(), [](auto* a, auto* b) { return a->deadline < b->deadline; });
  std::vector<const Channel*> channels;
  channels.reserve(busy.size());
  for (const Worker* worker : busy) channels.push_back(&worker->child->channel());
  const auto ready = Channel::wait_for_any(channels, busy.front()->deadline);
  Worker& worker = *busy[ready.value_or(0)];
  const Batch batch = std::exchange(worker.batch, {});

  Message reply;
  Built failure;
  if (!ready || !worker.child->receive(reply)) {
    worker.child.reset();
    failure = {nullptr, lost_child(ready.has_value()), true};
  } else if (std::string cubin = reply.at("cubin"); cubin.empty()) {
    failure.error = first_error(reply.at("log"), *batch.front().unit);
  } else {
    std::vector<std::string> keys;
    for (const Source& kernel : batch) keys.push_back(kernel.key);
    cache_.add(keys, std::move(cubin), reply.at("entries"));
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

int serve_compiles() {
  std::optional<Nvrtc> nvrtc;
  return serve_parent([&](const Message& request, const Channel& parent) {
    const int arch = request.at("arch");
    if (!nvrtc) {
      const int cuda_version = request.at("cuda_version");
      require_fit(nvrtc.emplace(cuda_version / 100), arch, cuda_version);
    }
    Compilation result;
    if (request.contains("source")) {
      result = nvrtc->compile(request.at("source"), arch,
                              {request.at("options"), request.at("kernels"), request.at("is_users"),
                               request.at("wants_ptx")});
    }
    parent.send({{"name", "NVRTC " + version_text(nvrtc->version())},
                 {"cubin", result.cubin},
                 {"log", result.log},
                 {"entries", result.entries},
                 {"ptx", result.ptx}});
  });
}

}  // namespace vectune
