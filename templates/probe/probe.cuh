#pragma once

#include "probe_types.cuh"
#include "reference.cuh"

// The kernels that check a config: they fill the inputs, poison the output and verify all three.

template <class Bits>
constexpr Bits guard_bits = static_cast<Bits>(0x5a5a5a5a5a5a5a5aull);

// Calls `visit(reference, i, inside)` for each element and each guard, until it returns false.
template <class Visit>
__device__ inline void for_each_element(const Probe& probe, Visit visit) {
  const auto walk = [&](auto reference) {
    const long long thread = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
    for (long long i = thread - guard_elements; i < probe.n + guard_elements; i += threads) {
      if (!visit(reference, i, 0 <= i && i < probe.n)) return;
    }
  };
  if (probe.type == ProbeType::f16) walk(ReferenceF16{});
  if (probe.type == ProbeType::bf16) walk(ReferenceBf16{});
  if (probe.type == ProbeType::f32) walk(ReferenceF32{});
  if (probe.type == ProbeType::f64) walk(ReferenceF64{});
  if (probe.type == ProbeType::i32) walk(ReferenceI32{});
}

extern "C" __global__ void fill_inputs(Probe probe) {
  for_each_element(probe, [&](auto reference, long long i, bool inside) {
    using Reference = decltype(reference);
    using Bits = typename Reference::Bits;
    static_cast<Bits*>(probe.a)[i] =
        inside ? input_at<Reference>(i, 0, probe.any_bits) : guard_bits<Bits>;
    static_cast<Bits*>(probe.b)[i] =
        inside ? input_at<Reference>(i, 1, probe.any_bits) : guard_bits<Bits>;
    return true;
  });
}

// All ones is a NaN in every floating-point format, and so never the sum of finite inputs.
extern "C" __global__ void poison_output(Probe probe) {
  for_each_element(probe, [&](auto reference, long long i, bool inside) {
    using Bits = typename decltype(reference)::Bits;
    static_cast<Bits*>(probe.c)[i] = inside ? static_cast<Bits>(~0ull) : guard_bits<Bits>;
    return true;
  });
}

// Leaves `finding` alone if all is well.
extern "C" __global__ void verify_arrays(Probe probe, Finding* finding) {
  for_each_element(probe, [&](auto reference, long long i, bool inside) {
    using Reference = decltype(reference);
    using Bits = typename Reference::Bits;
    const Bits a = static_cast<const Bits*>(probe.a)[i];
    const Bits b = static_cast<const Bits*>(probe.b)[i];
    const Bits c = static_cast<const Bits*>(probe.c)[i];
    Fault fault = Fault::none;
    if (inside) {
      const Bits true_a = input_at<Reference>(i, 0, probe.any_bits);
      const Bits true_b = input_at<Reference>(i, 1, probe.any_bits);
      if (!Reference::equal(c, Reference::sum(true_a, true_b))) fault = Fault::wrong_sum;
      if (b != true_b || (a != true_a && probe.a != probe.c)) fault = Fault::input_changed;
    } else if (a != guard_bits<Bits> || b != guard_bits<Bits> || c != guard_bits<Bits>) {
      fault = Fault::guard_overwritten;
    }
    if (fault == Fault::none) return true;
    *finding = static_cast<Finding>((i + guard_elements) * 4 + static_cast<long long>(fault));
    return false;
  });
}
