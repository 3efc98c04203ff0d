#pragma once

#include <sstream>
#include <string>

#include "db/dump.hpp"
#include "tests/tuner/core/support.hpp"

namespace vectune {

inline const GpuModel gpu_40gb{"NVIDIA A100-SXM4-40GB", 80, 108, 5120};
inline const GpuModel gpu_80gb{"NVIDIA A100-SXM4-80GB", 80, 108, 5120};
inline const Workload add_f16{"add", Dtype::f16, Cache::cold};
inline const std::string today = "new-source";
inline const std::string yesterday = "old-source";

inline std::string january(int day) {
  return "2026-01-" + std::to_string(100 + day).substr(1) + "T12:00:00.000Z";
}

inline Run make_run(const std::string& id, const GpuModel& model = gpu_40gb) {
  return {id,           january(1), {model, 40ULL << 30, 40 << 20, 1410, 1215, "580.1"},
          "NVRTC 13.0", "events",   "0.1.0"};
}

inline Config with_block(int block) {
  return parse_config("kernel=plain,block=" + std::to_string(block));
}

/// A verdict on `add_f16` that `with_block(block)` won.
inline Race make_race(const std::string& run, int sequence, std::uint64_t n = 1024,
                      int block = 256) {
  return {.run_id = run,
          .sequence = sequence,
          .date = january(2),
          .problem = {add_f16, n},
          .kind = RaceKind::verdict,
          .source = today,
          .scope = "whole space",
          .trials = {{with_block(block), TrialStatus::ok, "", {2.5, 0.1 + 0.2}},
                     {with_block(2048), TrialStatus::over_limit, "too many threads", {}}},
          .standings = {{with_block(block), {2.5, 2.25, 2.75}, {1, 1, 1}, 8},
                        {with_block(32), {5, 4, 6}, {2, 1.5, 2.5}, 32}},
          .warnings = {"the clock was low"}};
}

inline Race with_accuracy(Race race) {
  race.accuracy = {1.5e-4, 0.003};
  race.precise_accuracy = {2.5e-8, 4e-7};
  return race;
}

inline Race without_trials(Race race) {
  race.trials.clear();
  return race;
}

inline std::string dump_text(const Store& store, DumpScope scope = DumpScope::everything) {
  std::ostringstream out;
  dump(store, scope, out);
  return out.str();
}

inline ImportCounts import_text(Store& store, const std::string& text) {
  std::istringstream in(text);
  return import_dump(store, in, "in.jsonl");
}

/// Hands out empty stores.
class WithStores : public testing::Test {
 protected:
  Store new_store() const { return Store::open_for_writing(folder / (random_id() + ".db")); }

  ScratchFolder folder;
  Store store = new_store();
};

}  // namespace vectune
