#pragma once

#include "closeness.cuh"
#include "sweep.cuh"

// The kernels that check a user's kernel. judge.cuh launches them.

// `which` has a bit for each array.
extern "C" __global__ void fill_own_arrays(const Probe probe, unsigned which) {
  for (int k = 0; k < probe.count; ++k) {
    if ((which >> k & 1) == 0) continue;
    const ProbeArray array = probe.arrays[k];
    for_each_place(
        array, [&](long long i) { write_element(array.start, array.format, i, held(array, i)); });
  }
}

// Surveys the right results of the probe's last array, and the changes that lead to them.
extern "C" __global__ void gauge_own_array(const Probe probe, const Task task, Gauge* gauge) {
  __shared__ unsigned sizes[binades], changes[binades];
  for (int k = threadIdx.x; k < binades; k += blockDim.x) sizes[k] = changes[k] = 0;
  __syncthreads();
  const auto count = [](unsigned* bins, double x) {
    atomicAdd(&bins[same_bits<Word>(x) >> 52 & (binades - 1)], 1u);
  };
  const ProbeArray& array = probe.arrays[probe.count - 1];
  const Word first = right_at(probe, task, 0).bits;
  Word varied = 0;
  for_each_index(0, array.elements, [&](long long i) {
    const Word right = right_at(probe, task, i).bits;
    count(sizes, number_of(array.format, right));
    if (array.read) count(changes, distance(array.format, held(array, i), right));
    if (distance(array.format, right, first) != 0) ++varied;
  });
  __syncthreads();
  for (int k = threadIdx.x; k < binades; k += blockDim.x) {
    if (sizes[k] != 0) atomicAdd(&gauge->sizes[k], Word{sizes[k]});
    if (changes[k] != 0) atomicAdd(&gauge->changes[k], Word{changes[k]});
  }
  tally_up(&gauge->varied, varied);
}

// Looks at the probe's last array and its guards after a call.
extern "C" __global__ void compare_own_array(const Probe probe, const Task task, OwnTally* tally) {
  const ProbeArray& array = probe.arrays[probe.count - 1];
  const Format format = array.format;
  Findings findings;
  Word doubtful = 0, stuck = 0, off = 0;
  double noise = 0, missed = 0;
  for_each_place(array, [&](long long i) {
    const bool inside = 0 <= i && i < array.elements;
    if (inside && !array.read && !array.written) return;
    const Word got = read_element(array.start, format, i);
    const Word before = held(array, i);
    if (!inside || !array.written) {
      if (got != before) findings.add(i, inside ? Fault::input_changed : Fault::guard_overwritten);
      return;
    }
    const Right right = right_at(probe, task, i);
    if (i == task.shown) {
      tally->got = got;
      tally->right = right.bits;
      tally->is_unchanged = got == before;
    }
    const bool is_right = is_close(array, got, right, task.floor);
    if (!array.read && got == before) {
      if (!is_right || !is_whole(format)) findings.add(i, Fault::unwritten);
      ++doubtful;
    } else if (!is_right) {
      findings.add(i, Fault::wrong_result);
    }
    const double apart = distance(format, got, right.bits);
    if (!array.read || !is_right || apart == 0) return;
    const double share = apart / (fabs(right.value) + task.floor);
    if (got != before) {
      if (!is_updated_enough(format, before, got, right, task))
        findings.add(i, Fault::wrong_result);
      ++off;
      noise = fmax(noise, share);
      return;
    }
    ++stuck;
    const double size = fmax(fabs(right.value), fabs(number_of(format, before)));
    const double beyond_rounding = apart > step_at(format, size) ? share : 0;
    missed = fmax(missed, beyond_rounding);
    if (beyond_rounding > task.most_missed) findings.add(i, Fault::wrong_result);
  });
  findings.report(&tally->finding);
  tally_up(&tally->doubtful, doubtful);
  tally_up(&tally->stuck, stuck);
  tally_up(&tally->off, off);
  if (noise > 0) atomicMax(&tally->noise, same_bits<Word>(noise));
  if (missed > 0) atomicMax(&tally->missed, same_bits<Word>(missed));
}
