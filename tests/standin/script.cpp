#include "tests/standin/script.hpp"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

namespace standin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Card, name, arch, sm_count, bus_bits, memory_bytes,
                                                integrated, spills, mig, mps_clients, graphics_mib,
                                                power_limit_w, clock_events)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Transfer, argument, file, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Rule, block, n, factor, fault, entry, cache,
                                                unless_exists, saves, writes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Script, gpus, rules, cuda_version, taken_bytes,
                                                noise, seed, timer_step_us, slow_start_us,
                                                clock_share, other_processes, own_per_thread,
                                                logs_nodes, logs_arguments, keeps_modules, log)

const Script& script() {
  static const char* const text = std::getenv("STANDIN_SCRIPT");
  static const Script parsed = nlohmann::json::parse(text != nullptr ? text : "{}");
  return parsed;
}

void log_call(const std::string& line) {
  static std::ofstream file(script().log, std::ios::app);
  // A worker always ends by SIGKILL, so nothing may wait in a buffer.
  file << line << '\n' << std::flush;
}

}  // namespace standin
