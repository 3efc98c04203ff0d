#include "tests/standin/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

// With these the checking kernels are plain C++, and one thread walks whole arrays.
#define __device__
#define __global__
#define __shared__ static
#define __syncthreads()
constexpr struct { unsigned x; } blockIdx{0}, threadIdx{0}, blockDim{1}, gridDim{1};
static void atomicMax(unsigned long long* most, unsigned long long own) {
  *most = std::max(*most, own);
}

template <class Number>
static void atomicAdd(Number* total, Number own) {
  *total += own;
}

#include "templates/probe/probe.cuh"
#include "templates/probe/probe_own.cuh"
#include "templates/probe/probe_rows.cuh"
#include "templates/probe/trace_rows.cuh"

namespace standin {
namespace {

// The formula and the arrays that were last filled. A probe holds only some of a user's arrays.
Probe last_probe{};
std::vector<ProbeArray> last_arrays;

void remember(const Probe& probe) {
  if (probe.n == 0) return;  // Noise for a copy.
  if (probe.arrays[0].number == 0) {
    last_probe = probe;
    last_arrays.clear();
  }
  last_arrays.insert(last_arrays.end(), probe.arrays, probe.arrays + probe.count);
}

std::vector<ProbeArray> outputs() {
  std::vector<ProbeArray> found(last_probe.program.outputs);
  for (std::size_t k = 0; k < found.size(); ++k) found[k] = last_arrays[last_probe.out[k]];
  for (const ProbeArray& array : last_arrays) {
    if (last_probe.program.length == 0 && array.written) found.push_back(array);
  }
  return found;
}

/// The element's outputs, with each operation rounded as a kernel's is.
void compute(const Call& call, const Probe& probe, long long i) {
  const Program& program = probe.program;
  double slots[most_slots] = {};
  for (const Instruction* step = program.code; step != program.code + program.length; ++step) {
    double value = step->number;
    if (step->operation == Operation::input) {
      const Place place =
          place_of(probe.program, probe.n, probe.arrays[0].format.bytes, step->from[0], i);
      const Format format = last_arrays[probe.in[place.pointer]].format;
      value = number_of(format, read_element(call.in[place.pointer], format, place.index));
    } else if (step->arity > 0) {
      value = apply(step->operation, slots[step->from[0]], slots[step->from[1]],
                    slots[step->from[2]], program.working);
    }
    slots[step->to] = step->operation == Operation::input ? value : rounded(program.working, value);
  }
  for (int k = 0; k < program.outputs; ++k) {
    const Format format = last_arrays[probe.out[k]].format;
    write_element(call.out[k], format, i, cast_to(format, slots[program.result[k]]));
  }
}

/// Gives each result the least value that the reference allows. tests/emulated/ runs the kernels.
void compute_rows(long long end) {
  static std::map<std::string, std::vector<Word>> rooms;
  const Probe& probe = last_probe;
  std::string key(reinterpret_cast<const char*>(&probe.n), sizeof probe.n);
  for (const long long each : {probe.cols, probe.hard_run}) key += ' ' + std::to_string(each);
  for (const ProbeArray& array : last_arrays) key += ' ' + std::to_string(array.data.keep);
  const auto [found, is_new] = rooms.try_emplace(key, room_bytes(probe) / sizeof(Word));
  char* const room = reinterpret_cast<char*>(found->second.data());
  Tally ignored{};
  for (int i = 0; is_new && i <= probe.program.length; ++i) {
    if (i == probe.program.length || reduces(probe.program.code[i]))
      trace_row_arrays(probe, i, room, &ignored);
  }
  for (int k = 0; k < probe.program.outputs; ++k) {
    const ProbeArray& array = probe.arrays[probe.out[k]];
    for (long long i = 0; i < std::min(end, array.elements); ++i)
      write_element(array.start, array.format, i,
                    read_element(room + bounds_offset(probe, k), array.format, 2 * i));
  }
}

/// With no program, as for a job with a reference, any results will do that all kernels share.
void invent(long long end) {
  for (const ProbeArray& array : outputs()) {
    const long long count = end < last_probe.n ? std::min(end, array.elements) : array.elements;
    for (long long i = 0; i < count; ++i) {
      write_element(array.start, array.format, i,
                    cast_to(array.format, static_cast<double>(i % 7 + 1)));
    }
  }
}

}  // namespace

bool run_probe(const std::string& name, void** arguments) {
  if (!name.ends_with("_arrays") && !name.ends_with("_own_array")) return false;
  const Probe& probe = *static_cast<Probe*>(arguments[0]);
  if (name == "fill_row_arrays") {
    remember(probe);
    fill_row_arrays(probe, *static_cast<unsigned*>(arguments[1]));
  } else if (name == "trace_row_arrays") {
    trace_row_arrays(probe, *static_cast<int*>(arguments[1]), *static_cast<char**>(arguments[2]),
                     *static_cast<Tally**>(arguments[3]));
  } else if (name == "compare_row_arrays") {
    compare_row_arrays(probe, *static_cast<char**>(arguments[1]),
                       *static_cast<Tally**>(arguments[2]));
  } else if (name == "fill_arrays" || name == "fill_own_arrays") {
    remember(probe);
    (name == "fill_arrays" ? fill_arrays : fill_own_arrays)(probe,
                                                            *static_cast<unsigned*>(arguments[1]));
  } else if (name == "digest_arrays" || name == "verify_arrays") {
    (name == "digest_arrays" ? digest_arrays : verify_arrays)(probe,
                                                              *static_cast<Tally**>(arguments[1]));
  } else if (name == "gauge_own_array") {
    gauge_own_array(probe, *static_cast<Task*>(arguments[1]), *static_cast<Gauge**>(arguments[2]));
  } else {
    compare_own_array(probe, *static_cast<Task*>(arguments[1]),
                      *static_cast<OwnTally**>(arguments[2]));
  }
  return true;
}

Call read_call(const std::string& entry, unsigned block, const void* arrays) {
  const Program& program = last_probe.program;
  const int inputs = program.shape == Program::Shape::elementwise ? std::max(program.inputs, 1) : 1;
  const auto* in = static_cast<void* const*>(arrays);
  const auto* out = in + inputs;
  const auto n = reinterpret_cast<std::uint64_t>(out[program.outputs]);
  const int moved = program.shape == Program::Shape::total ? 1 : program.inputs + program.outputs;
  return {entry,     block,
          {in, out}, {out, out + program.outputs},
          n,         n * moved * last_probe.arrays[0].format.bytes};
}

Call own_call(const std::string& entry, unsigned block, std::uint64_t threads,
              const std::vector<std::uint64_t>& words) {
  const Probe& probe = last_probe;
  const auto n = static_cast<std::uint64_t>(probe.n);
  const std::uint64_t reach = script().own_per_thread * threads;
  Call call{
      .entry = entry, .block = block, .n = reach == 0 ? n : std::min(n, reach), .words = words};
  for (int k = 0; k < std::max(probe.program.inputs, 1); ++k)
    call.in.push_back(last_arrays[probe.in[k]].start);
  for (const ProbeArray& array : outputs()) call.out.push_back(array.start);
  const bool reads = entry.find("write_pass") == std::string::npos;
  const bool writes = entry.find("read_pass") == std::string::npos;
  for (const ProbeArray& array : last_arrays) {
    const int times = (reads && array.read ? 1 : 0) + (writes && array.written ? 1 : 0);
    if (entry.find("empty_pass") == std::string::npos)
      call.bytes_moved += times * array.elements * array.format.bytes;
  }
  return call;
}

void run_call(const Call& call, const std::string& fault) {
  if (call.entry == "copy" || call.entry.find("_pass") != std::string::npos) return;
  const ProbeArray output = outputs().front();
  const Format format = output.format;
  const auto n = static_cast<long long>(call.n);
  const long long end = fault == "skip_tail" ? n / 8 * 8 : n;
  if (call.entry.starts_with("rows_")) {
    compute_rows(end);
  } else if (last_probe.program.shape == Program::Shape::total) {
    double sum = 0;
    for (long long i = 0; i < end; ++i)
      sum += value_of(format, read_element(call.in[0], format, i));
    write_element(call.out[0], format, 0, bits_of(format, rounded(format, sum)));
  } else if (last_probe.program.length == 0) {
    invent(end);
  } else {
    for (long long i = 0; i < end; ++i) compute(call, last_probe, i);
  }
  const auto flip = [&](void* array, long long i, Word bits) {
    write_element(array, format, i, read_element(array, format, i) ^ bits);
  };
  if (fault == "overrun") flip(call.out[0], output.elements, 1);
  if (fault == "clobber") flip(call.in.back(), n / 2, 1);
  for (long long i = 0; (fault == "nan" || fault == "zeros") && i < output.elements; ++i)
    write_element(call.out[0], format, i, fault == "nan" ? cast_to(format, std::nan("")) : 0);
  if (fault == "last_bit") flip(call.out.back(), 0, 1);
}

void transfer(const Call& call, const Transfer& what, bool writes) {
  char* memory =
      reinterpret_cast<char*>(call.words.at(what.argument));  // NOLINT(performance-no-int-to-ptr)
  if (writes) {
    std::ifstream file(what.file, std::ios::binary);
    std::copy(std::istreambuf_iterator<char>(file), {}, memory);
  } else {
    std::ofstream(what.file, std::ios::binary | std::ios::app).write(memory, what.bytes);
  }
}

}  // namespace standin
