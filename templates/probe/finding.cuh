#pragma once

#include "probe_types.cuh"

// Reads a tally's finding. Host code.

inline Fault fault_of(Word finding) { return static_cast<Fault>(~finding % 4); }

inline long long element_of(Word finding) {
  return static_cast<long long>(~finding / 4) - guard_elements;
}

inline const char* name_of(Fault fault) {
  const char* const names[] = {"wrong result", "nothing written", "guard overwritten",
                               "input changed"};
  return names[static_cast<int>(fault)];
}
