#pragma once

#include <cuda.h>

#include <random>
#include <vector>

#include "tests/standin/kernels.hpp"
#include "tests/standin/script.hpp"

namespace standin {

using Graph = std::vector<Call>;

inline bool is_neighbour(const std::string& kernel) {
  return kernel == "write_input" || kernel == "rewrite_input" || kernel == "read_output";
}

struct Event {
  double clock_us = 0;
  double timer_error = 1;  ///< Multiplies the span that this event ends.
};

/// The one stream. Work is done as it is queued, on a simulated clock, but faults show only at
/// `synchronize`, as on a GPU. Launches behind a gate are taken to be timed, and touch no memory,
/// but for a producer, which changes the first byte.
class Stream {
 public:
  void gate(const unsigned* open);
  void delay(unsigned cycles) { clock_us_ += static_cast<double>(cycles) / top_clock_mhz; }
  void flush(bool reads);
  CUresult launch(const Call& call);

  void begin_capture(Graph* graph) { capture_ = graph; }
  Graph* end_capture();
  void replay(const Graph& graph);

  void record(Event& event);
  CUresult synchronize();

 private:
  void execute(const Call& call);
  Rule rule_for(const Call& call) const;

  std::mt19937 rng_{script().seed};
  double clock_us_ = 0;
  double timer_error_ = 1;
  const unsigned* gate_open_ = nullptr;
  std::string cache_;  // As far as the sample has shown it.
  Graph* capture_ = nullptr;
  bool hangs_ = false;
  CUresult state_ = CUDA_SUCCESS;
};

}  // namespace standin
