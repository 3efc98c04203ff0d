#include <cstdio>

#include "tests/standin/script.hpp"

using standin::script;

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* /*bus_id*/, void** device) {
  static int card = 0;
  *device = &card;
  return 0;
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  std::snprintf(text, size, "999.12.34");
  return 0;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int /*clock*/, unsigned* mhz) {
  *mhz = static_cast<unsigned>(script().clock_share * standin::top_clock_mhz);
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* /*list*/) {
  constexpr int insufficient_size = 7;
  *count = 1 + script().other_processes;
  return insufficient_size;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
  *reasons = 0;
  return 0;
}
}
