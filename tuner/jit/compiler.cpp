#include "tuner/jit/compiler.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "tuner/core/text.hpp"
#include "tuner/cuda/nvrtc.hpp"

namespace vectune {
namespace {

// Each child holds about 70 MB.
constexpr int most_workers = 16;
// Larger batches spread a program's fixed cost better, but one bad kernel fails them whole.
constexpr std::size_t largest_batch = 24;
constexpr auto patience = std::chrono::seconds(60);

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 100, version % 100); }

/// The first line of the log that names an error.
std::string first_error(const std::string& log) {
  for (const std::string& line : split(log, '\n')) {
    if (line.find("error") != std::string::npos) return line;
  }
  return one_line(trim(log));
}

void require_fit(const Nvrtc& nvrtc, int arch, int cuda_version) {
  const std::string name = "NVRTC " + version_text(nvrtc.version());
  if (nvrtc.version() / 100 > cuda_version / 100) {
    throw run_failed(fmt::format(
        "{} is too new for this driver, which runs CUDA {}. Update the driver, or name a CUDA {} "
        "toolkit in CUDA_HOME",
        name, version_text(cuda_version), cuda_version / 100));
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
  const std::string shared = fingerprint(fmt::format("{} sm_{}\n{}", name_, arch_, preamble));
  std::vector<std::string> keys;
  std::set<std::string> queued;
  Batch missing;
  for (const std::string& definition : definitions) {
    const std::string& key = keys.emplace_back(fingerprint(shared + definition));
    if (!failures_.contains(key) && !cache_.find(key) && queued.insert(key).second) {
      missing.push_back({key, &definition});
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
    built.push_back(failures_.contains(key) ? failures_[key] : Built{cache_.find(key)});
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
      std::string source = preamble;
      for (const Source& kernel : worker.batch) source += *kernel.definition;
      if (!worker.child) worker.child = std::make_unique<Child>(compiler_role);
      worker.child->channel().send(
          {{"arch", arch_}, {"cuda_version", cuda_version_}, {"source", source}});
      worker.deadline = Clock::now() + patience;
    }
    collect_one(queue);
  }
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
    failure = {nullptr, ready ? "the compiler crashed" : "the compiler did not finish", true};
  } else if (std::string cubin = reply.at("cubin"); cubin.empty()) {
    failure.error = first_error(reply.at("log"));
  } else {
    std::vector<std::string> keys;
    for (const Source& kernel : batch) keys.push_back(kernel.key);
    cache_.add(keys, std::move(cubin));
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
    if (request.contains("source")) result = nvrtc->compile(request.at("source"), arch);
    parent.send({{"name", "NVRTC " + version_text(nvrtc->version())},
                 {"cubin", result.cubin},
                 {"log", result.log}});
  });
}

}  // namespace vectune
