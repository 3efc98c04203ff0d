#include "tuner/jit/compiler.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "tuner/core/text.hpp"
#include "tuner/cuda/nvrtc.hpp"
#include "tuner/jit/log.hpp"
#include "tuner/process/message.hpp"

namespace vectune {

/// The reply is a `Compilation`, or if there is no source, the name of the child's NVRTC.
struct CompileOrder {
  int arch = 0;
  int cuda_version = 0;
  std::string source;
  CompileSettings settings;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileSettings, options, kernels, with_toolkit_headers,
                                   wants_ptx)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileOrder, arch, cuda_version, source, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compilation, cubin, log, entries, ptx)

namespace {

// Each child holds about 70 MB.
constexpr int most_lanes = 16;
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
  if (!contains(nvrtc.architectures(), arch)) {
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
      lanes_(std::min(usable_cores(), most_lanes)) {
  send(lanes_.front(), {}, false);
  const auto reply = lanes_.front().child->receive();
  if (!reply) throw run_failed("NVRTC crashed as it loaded: reinstall the CUDA toolkit");
  name_ = decode<std::string>(*reply);
}

std::vector<Built> Compiler::build(const std::string& preamble,
                                   const std::vector<std::string>& definitions) {
  const auto unit_of = [](const std::string& definition) { return CompileUnit{definition}; };
  return build(preamble, mapped(definitions, unit_of), definitions_per_batch);
}

std::vector<Built> Compiler::build_each(const std::vector<CompileUnit>& units) {
  return build("", units, 1);
}

Listing Compiler::listing(const CompileUnit& unit) {
  CompileUnit verbose = unit;
  verbose.options.emplace_back("--ptxas-options=-v");
  Lane& lane = lanes_.front();
  send(lane, verbose, true);
  const bool ready =
      Channel::wait_for_any(std::array{&lane.child->channel()}, lane.deadline).has_value();
  const auto reply = ready ? lane.child->receive() : std::nullopt;
  if (!reply) {
    lane.child.reset();
    return {.error = lost_child(ready)};
  }
  const auto [cubin, log, entries, ptx] = decode<Compilation>(*reply);
  Listing listing = {cubin, ptx, entries, log};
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
      (missing.size() + lanes_.size() * largest_batch - 1) / (lanes_.size() * largest_batch);
  std::vector<Batch> batches(std::min(missing.size(), turns * lanes_.size()));
  for (std::size_t i = 0; i < missing.size(); ++i)
    batches[i % batches.size()].push_back(missing[i]);
  compile(preamble, std::move(batches));

  return mapped(keys, [&](const std::string& key) {
    const Cached cached = cache_.find(key);
    return failures_.contains(key) ? failures_[key]
                                   : Built{.module = cached.module, .entries = cached.entries};
  });
}

void Compiler::compile(const std::string& preamble, std::vector<Batch> queue) {
  const auto is_busy = [](const Lane& lane) { return !lane.batch.empty(); };
  while (!queue.empty() || std::any_of(lanes_.begin(), lanes_.end(), is_busy)) {
    for (Lane& lane : lanes_) {
      if (is_busy(lane) || queue.empty()) continue;
      lane.batch = std::move(queue.back());
      queue.pop_back();
      CompileUnit whole = *lane.batch.front().unit;
      whole.source = preamble;
      for (const Source& kernel : lane.batch) whole.source += kernel.unit->source;
      send(lane, whole, false);
    }
    collect_one(queue);
  }
}

void Compiler::send(Lane& lane, const CompileUnit& unit, bool wants_ptx) const {
  if (!lane.child) lane.child = std::make_unique<Child>(compiler_role);
  lane.child->channel().send(encode(CompileOrder{
      arch_, cuda_version_, unit.source, {unit.options, unit.kernels, unit.is_users, wants_ptx}}));
  lane.deadline = Clock::now() + patience;
}

/// Waits for one batch. A failed one is halved and queued again, until the culprit stands alone.
void Compiler::collect_one(std::vector<Batch>& queue) {
  std::vector<Lane*> busy;
  for (Lane& lane : lanes_) {
    if (!lane.batch.empty()) busy.push_back(&lane);
  }
  std::sort(busy.begin(), busy.end(), [](auto* a, auto* b) { return a->deadline < b->deadline; });
  const auto channels = mapped(busy, [](const Lane* each) { return &each->child->channel(); });
  const auto ready = Channel::wait_for_any(channels, busy.front()->deadline);
  Lane& lane = *busy[ready.value_or(0)];
  const Batch batch = std::exchange(lane.batch, {});

  Built failure;
  if (const auto reply = ready ? lane.child->receive() : std::nullopt; !reply) {
    lane.child.reset();
    failure = {nullptr, lost_child(ready.has_value()), true};
  } else if (auto result = decode<Compilation>(*reply); result.cubin.empty()) {
    failure.error = first_error(result.log, *batch.front().unit);
  } else {
    cache_.add(mapped(batch, &Source::key), std::move(result.cubin), result.entries);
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
  return serve_parent([&](const std::string& request, const SendReply& reply) {
    const auto [arch, cuda_version, source, settings] = decode<CompileOrder>(request);
    if (!nvrtc) require_fit(nvrtc.emplace(cuda_version / 100, arch), arch, cuda_version);
    reply(source.empty() ? encode("NVRTC " + version_text(nvrtc->version()))
                         : encode(nvrtc->compile(source, arch, settings)));
  });
}

}  // namespace vectune
