#pragma once

#include "any_dtype.cuh"
#include "finding.cuh"
#include "floor.cuh"

// The check of a user's kernel, as the tuner and a self-test both make it. Host code.

struct Ruling {
  std::string fault{};  // Empty if there is none.
  bool is_first_result = false;
  // An integer result is both right and what the array was poisoned with.
  bool needs_second_poison = false;
};

// What the right results show of the check itself.
struct Doubts {
  std::vector<std::string> texts{};
  bool is_void = false;  // It cannot tell right from wrong.
};

class Judge {
 public:
  using Arrays = std::vector<ProbeArray>;
  // Each launches its kernel of probe_own.cuh on a result that starts as zeros, and waits.
  using Gauging = std::function<Gauge(const Probe&, const Task&)>;
  using Comparing = std::function<OwnTally(const Probe&, const Task&)>;

  // The formula's `in` and `out` are indices into `arrays`, which have their `expected` by now.
  Judge(const Probe& formula, const Arrays& arrays, std::vector<std::string> names,
        const Gauging& gauge, Comparing compare)
      : formula_(formula),
        names_(std::move(names)),
        tasks_(arrays.size()),
        compare_(std::move(compare)) {
    bool has_inputs = formula.program.inputs > 0;
    for (const ProbeArray& array : arrays)
      has_inputs |= formula.program.length == 0 && array.read && !array.written;
    for (int k = 0; k < formula.program.outputs; ++k)
      tasks_[formula.out[k]].slot = formula.program.result[k];
    bool tells = false;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      if (!arrays[k].written) continue;
      const Gauge found = gauge(probe_for(arrays, k), tasks_[k]);
      tasks_[k].floor = arrays[k].floor > 0 ? arrays[k].floor : floor_of(found.sizes);
      tasks_[k].change_floor = arrays[k].floor > 0 ? arrays[k].floor : floor_of(found.changes);
      tells |= appraise(arrays[k], names_[k], found, has_inputs);
    }
    doubts_.is_void |= !tells;
  }

  const Doubts& doubts() const { return doubts_; }

  // Of the arrays after a call. The fault is the one at the lowest index.
  Ruling ruling(const Arrays& arrays) const {
    Ruling result;
    Word first = 0;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const Probe probe = probe_for(arrays, k);
      Task task = tasks_[k];
      OwnTally tally = compare_(probe, task);
      if (tally.finding == 0 && has_skipped(tally, task)) tally = compare_(probe, task);
      result.needs_second_poison |= tally.doubtful > 0;
      if (tally.finding <= first) continue;
      first = tally.finding;
      task.shown = element_of(first);
      result.fault = describe(probe, task, names_[k], fault_of(first));
      result.is_first_result = fault_of(first) == Fault::wrong_result && task.shown == 0;
    }
    return result;
  }

 private:
  // The formula's inputs, and then array `k`.
  Probe probe_for(const Arrays& arrays, std::size_t k) const {
    Probe probe = formula_;
    for (probe.count = 0; probe.count < probe.program.inputs; ++probe.count)
      probe.arrays[probe.count] = arrays[probe.in[probe.count]];
    probe.arrays[probe.count++] = arrays[k];
    return probe;
  }

  // Rounding, or adding in another order, also leaves an element as it was now and then. But it
  // leaves others that did change as far off, and about as many. If not, the task then finds one.
  static bool has_skipped(const OwnTally& tally, Task& task) {
    const bool are_many = tally.stuck > 8 + 4 * tally.off;
    task.most_missed = are_many ? -1 : 4 * same_bits<double>(tally.noise);
    return same_bits<double>(tally.missed) > task.most_missed;
  }

  static std::string text_of(Format format, Word bits) {
    if (is_whole(format) && format.is_unsigned) return std::to_string(bits);
    if (is_whole(format)) return std::to_string(static_cast<long long>(extended(format, bits)));
    char text[32];
    std::snprintf(text, sizeof text, "%.*g", 2 * format.bytes + 1, value_of(format, bits));
    return text;
  }

  std::string describe(const Probe& probe, const Task& task, const std::string& name,
                       Fault fault) const {
    const std::string text =
        name_of(fault) + (" at " + name + "[" + std::to_string(task.shown) + "]");
    if (fault != Fault::wrong_result) return text;
    const ProbeArray& array = probe.arrays[probe.count - 1];
    const OwnTally tally = compare_(probe, task);
    return text + ": got " + text_of(array.format, tally.got) + ", expected " +
           text_of(array.format, tally.right) + (tally.is_unchanged ? ". It was not updated" : "");
  }

  // Whether the array's results can show a wrong kernel.
  bool appraise(const ProbeArray& array, const std::string& name, const Gauge& gauge,
                bool has_inputs) {
    const auto all = static_cast<Word>(array.elements);
    const Word not_finite = gauge.sizes[binades - 1];
    const auto doubt = [&](const std::string& text) { doubts_.texts.push_back(text); };
    if (not_finite == all) {
      doubt(name + " should be all NaN or infinite" +
            (array.read ? "" : " (if the kernel adds to it, make it inout)"));
      doubts_.is_void = true;
      return false;
    }
    if (array.read && gauge.changes[0] == all) {
      doubt(name + " should not change");
      return false;
    }
    if (has_inputs && gauge.sizes[0] == all) {
      doubt(name + " should be all zeros");
      return all == 1;
    }
    if (has_inputs && all > 1 && gauge.varied == 0) doubt(name + " should be one value throughout");
    if (not_finite >= (all + 9) / 10) {
      doubt("about " + std::to_string((10 * not_finite + all / 2) / all * 10) + "% of " + name +
            " should be NaN or infinite");
    }
    return true;
  }

  Probe formula_;
  std::vector<std::string> names_;
  std::vector<Task> tasks_;
  Comparing compare_;
  Doubts doubts_;
};
