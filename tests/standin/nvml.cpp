#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "tests/standin/script.hpp"

using standin::Card;
using standin::script;

namespace {

enum Status { success = 0, not_found = 6, insufficient_size = 7 };

/// The handle of our MIG instance. A whole card's is its `Card`.
const Card instance;

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

template <class To, class From>
int answer(To* out, From value) {
  *out = static_cast<To>(value);
  return success;
}

int answer_count(unsigned* count, unsigned processes) {
  *count = processes;
  return processes == 0 ? success : insufficient_size;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return success; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, const Card** card) {
  return answer(card, &script().gpus.at(std::strtoul(std::strchr(bus_id, ':') + 1, nullptr, 16)));
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const Card** card) {
  if (std::string_view(uuid) != "MIG-00112233-4455-6677-8899-aabbccddeeff") return not_found;
  return answer(card, &instance);
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  std::snprintf(text, size, "999.12.34");
  return success;
}

int nvmlDeviceGetClockInfo(const Card* /*card*/, int /*clock*/, unsigned* mhz) {
  return answer(mhz, script().clock_share * standin::top_clock_mhz);
}

int nvmlDeviceGetMigMode(const Card* card, unsigned* current, unsigned* pending) {
  *pending = 0;
  return answer(current, card->mig);
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, void* /*list*/) {
  const unsigned in_other_instances = card->mig ? 6 : 0;
  return answer_count(count, 1 + script().other_processes + in_other_instances);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(const Card* card, unsigned* count, void* /*list*/) {
  return answer_count(count, card->mps_clients);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const Card* card, unsigned* count, ProcessInfo* list) {
  const auto processes = static_cast<unsigned>(card->graphics_mib.size());
  if (*count < processes) return answer_count(count, processes);
  for (unsigned i = 0; i < processes; ++i)
    list[i] = {i + 1, std::uint64_t{card->graphics_mib[i]} << 20, 0, 0};
  return answer(count, processes);
}

int nvmlDeviceGetCurrentClocksEventReasons(const Card* card, unsigned long long* reasons) {
  return answer(reasons, card->clock_events);
}

int nvmlDeviceGetEnforcedPowerLimit(const Card* card, unsigned* milliwatts) {
  return answer(milliwatts, 1000 * card->power_limit_w);
}

int nvmlDeviceGetPowerManagementDefaultLimit(const Card* /*card*/, unsigned* milliwatts) {
  return answer(milliwatts, 1000 * Card().power_limit_w);
}
}
