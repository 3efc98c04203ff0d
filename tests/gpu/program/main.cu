// Usage: program [SIZE | CHECK]...
// Runs each check on every export that was linked in, and prints a line for it:
// "CHECK passed CASES", "CHECK failed REASONS" or "CHECK skipped REASON". A CUDA error ends the
// run.

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "checks.cuh"

namespace {

constexpr size_t mib = 1 << 20;

Check find_check(const std::string& name) {
  long long largest = 0;
  for (const long long n : dispatch_sizes) largest = std::max(largest, n);
  const Check checks[] = {
      {"small_sizes", mib, check_small_sizes},
      {"large_sizes", 97 * mib, check_large_sizes},
      {"dispatch_ranges", largest * sizeof(Bits), check_dispatch_ranges},
      {"huge_sizes", 8193 * mib, check_huge_sizes},
      {"offsets", mib, check_offsets},
      {"in_place", 25 * mib, check_in_place},
      {"refusals", mib, check_refusals},
      {"empty", mib, check_empty},
      {"special_values", mib, check_special_values},
      {"exact_allocations", 0, check_exact_allocations},
      {"staged_tiles", 0, check_staged_tiles},
      {"graph", mib, check_graph},
      {"slow_producer", 9 * mib, check_slow_producer},
      {"early_producer", 9 * mib, check_early_producer},
      {"chains", 9 * mib, check_chains},
      {"planted_faults", 9 * mib, check_planted_faults},
      {"planted_overread", mib, check_planted_overread},
  };
  for (const Check& check : checks) {
    if (name == check.name) return check;
  }
  throw std::invalid_argument("no such check");
}

std::string outcome_of(const Check& check) {
  size_t free = 0, total = 0;
  must(cudaMemGetInfo(&free, &total));
  if (3 * check.array_bytes + 64 * mib > free) return "skipped too little GPU memory is free";

  Rig rig(check.array_bytes);
  std::string failures;
  for (const Subject& subject : subjects()) {
    try {
      check.run(rig, subject);
      rig.finish();
    } catch (const Failure& failure) {
      failures += subject.name + ": " + failure.what() + ". ";
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(failures + subject.name + ": " + error.what());
    }
  }
  return failures.empty() ? "passed " + std::to_string(rig.cases()) : "failed " + failures;
}

}  // namespace

int main(int argc, char** argv) {
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    try {
      if (std::isdigit(word[0])) {
        dispatch_sizes.push_back(std::stoll(word));
      } else {
        std::printf("%s %s\n", word.c_str(), outcome_of(find_check(word)).c_str());
        std::fflush(stdout);
      }
    } catch (const std::exception& error) {
      std::printf("%s failed %s\n", word.c_str(), error.what());
      return 1;
    }
  }
}
