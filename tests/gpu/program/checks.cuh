#pragma once

#include "rig.cuh"

/// A check queues cases for one subject, or throws a Failure.
struct Check {
  const char* name;
  size_t array_bytes;
  void (*run)(Rig&, const Subject&);
};

/// Sizes on both sides of each branch of the tuned exports, from the command line.
inline std::vector<long long> dispatch_sizes;

void check_small_sizes(Rig& rig, const Subject& subject);
void check_large_sizes(Rig& rig, const Subject& subject);
void check_dispatch_ranges(Rig& rig, const Subject& subject);
void check_huge_sizes(Rig& rig, const Subject& subject);
void check_offsets(Rig& rig, const Subject& subject);
void check_in_place(Rig& rig, const Subject& subject);
void check_refusals(Rig& rig, const Subject& subject);
void check_empty(Rig& rig, const Subject& subject);
void check_special_values(Rig& rig, const Subject& subject);
void check_exact_allocations(Rig& rig, const Subject& subject);
void check_staged_tiles(Rig& rig, const Subject& subject);

void check_graph(Rig& rig, const Subject& subject);
void check_slow_producer(Rig& rig, const Subject& subject);
void check_early_producer(Rig& rig, const Subject& subject);
void check_chains(Rig& rig, const Subject& subject);

/// Passes only if the checks above catch each of several faults planted in the subject.
void check_planted_faults(Rig& rig, const Subject& subject);
/// Reads past an allocation, for the sanitizer to find.
void check_planted_overread(Rig& rig, const Subject& subject);
