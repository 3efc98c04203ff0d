// Faults planted on purpose, which show that the checks can fail.

#include "checks.cuh"

namespace {

__global__ void flip_lowest_bit(char* at) { *at ^= 1; }

__global__ void add_without_waiting(const unsigned* a, const unsigned* b, unsigned* c, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] + b[i];
}

cudaError_t launch_without_waiting(const void* a, const void* b, void* c, size_t n,
                                   cudaStream_t stream) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 256, 0, stream, &overlap, 1};
  return cudaLaunchKernelEx(&config, add_without_waiting, static_cast<const unsigned*>(a),
                            static_cast<const unsigned*>(b), static_cast<unsigned*>(c), n);
}

void expect_caught(Rig& rig, const char* fault, const std::function<void()>& enqueue) {
  enqueue();
  try {
    rig.finish();
  } catch (const Failure&) {
    return;
  }
  throw Failure(std::string(fault) + " went unnoticed");
}

}  // namespace

void check_planted_faults(Rig& rig, const Subject& subject) {
  if (!subject.tuned) return;
  const int n = 1003, bytes = format_of(subject.dtype).bytes;
  // With a fixed seed, the flipped bits are known not to fall in a NaN, where they would not count.
  const auto fixed_case = [&] {
    Case job = rig.place(subject.dtype, n);
    job.seed = 1;
    return job;
  };
  const auto miscounted = [&](int extra) {
    const Case job = fixed_case();
    rig.prepare(job);
    must(subject.add(job.a, job.b, job.c, n + extra, rig.stream()));
    rig.verify(job);
  };
  const auto flipped = [&](auto array, int index) {
    const Case job = fixed_case();
    rig.prepare(job);
    rig.call(subject, job);
    flip_lowest_bit<<<1, 1, 0, rig.stream()>>>(job.*array + index * bytes);
    rig.verify(job);
  };
  miscounted(0);
  rig.finish();
  expect_caught(rig, "a skipped tail", [&] { miscounted(-1); });
  expect_caught(rig, "a write past the end", [&] { miscounted(1); });
  expect_caught(rig, "a sum off by one bit", [&] { flipped(&Case::c, n / 2); });
  expect_caught(rig, "a write before the start", [&] { flipped(&Case::c, -1); });
  expect_caught(rig, "a changed input", [&] { flipped(&Case::b, n / 2); });

  int major = 0;
  must(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (subject.dtype != Dtype::i32 || major < 9) return;
  const Subject hasty{"hasty", Dtype::i32, false, launch_without_waiting};
  expect_caught(rig, "a dependent launch with no wait", [&] { check_early_producer(rig, hasty); });
}

void check_planted_overread(Rig& rig, const Subject& subject) {
  const Case job = rig.place(subject.dtype, 1003);
  const Memory too_short = allocate((job.n - 1) * format_of(subject.dtype).bytes);
  must(subject.add(too_short.get(), job.b, job.c, job.n, rig.stream()));
  rig.finish();
}
