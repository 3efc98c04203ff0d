// Sizes, addresses and values.

#include "checks.cuh"

namespace {

constexpr Offsets aligned{0, 0, 0};
constexpr Offsets skewed{1, 2, 3};

long long elements_in(size_t bytes, const Subject& subject) {
  return static_cast<long long>(bytes / format_of(subject.dtype).bytes);
}

/// Calls the subject under capture, which shows whether it launches anything.
void expect(Rig& rig, const Subject& subject, const char* what, const Case& job, cudaError_t wanted,
            size_t launches) {
  cudaError_t got = cudaSuccess;
  const Graph graph(rig.stream(),
                    [&] { got = subject.add(job.a, job.b, job.c, job.n, rig.stream()); });
  if (got == wanted && graph.nodes() == launches) return;
  throw Failure(std::string(what) + " gave " + cudaGetErrorName(got) + " and " +
                std::to_string(graph.nodes()) + " launches");
}

/// Each array ends where its allocation does, so that a sanitizer sees reads past it.
void run_exact(Rig& rig, const Subject& subject, long long n, Offsets offsets) {
  const size_t bytes = format_of(subject.dtype).bytes;
  const auto fitting = [&](int k) { return allocate((offsets[k] + n) * bytes); };
  const Memory a = fitting(0), b = fitting(1), c = fitting(2);
  rig.run(subject, {subject.dtype, a.get() + offsets[0] * bytes, b.get() + offsets[1] * bytes,
                    c.get() + offsets[2] * bytes, n, 0, static_cast<unsigned>(rig.cases())});
  rig.finish();
}

}  // namespace

void check_small_sizes(Rig& rig, const Subject& subject) {
  std::vector<long long> sizes;
  for (long long n = 1; n <= 130; ++n) sizes.push_back(n);
  for (long long tile = 128; tile <= 32768; tile *= 2) {
    for (const long long edge : {tile * 3 / 2, tile * 2}) {
      sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
    }
  }
  for (const long long n : sizes) {
    for (const Offsets& offsets : {aligned, skewed}) {
      rig.run(subject, rig.place(subject.dtype, n, offsets));
    }
  }
}

// Large enough for several strides of every grid, and for every prefetch distance.
void check_large_sizes(Rig& rig, const Subject& subject) {
  for (const long long n : {1'000'000LL, elements_in(96 << 20, subject) + 1003}) {
    for (const Offsets& offsets : {aligned, skewed}) {
      rig.run(subject, rig.place(subject.dtype, n, offsets));
    }
  }
}

void check_dispatch_ranges(Rig& rig, const Subject& subject) {
  if (!subject.tuned) return;
  for (const long long n : dispatch_sizes) rig.run(subject, rig.place(subject.dtype, n));
}

void check_huge_sizes(Rig& rig, const Subject& subject) {
  const long long two_31 = 1LL << 31;
  if (subject.tuned && format_of(subject.dtype).bytes == 2) {
    for (const long long n : {two_31 - 1, two_31 + 9, 2 * two_31 + 9}) {
      for (const Offsets& offsets : {aligned, skewed}) {
        rig.run(subject, rig.place(subject.dtype, n, offsets));
      }
    }
  } else if (subject.dtype == Dtype::f16) {
    rig.run(subject, rig.place(subject.dtype, 2 * two_31 + 9));
  }
}

// All exports of a dtype share the code for misaligned arrays. So the tuned ones get every
// combination, and the others those that decide whether their own kernel runs.
void check_offsets(Rig& rig, const Subject& subject) {
  for (int code = 0; code < 16 * 16 * 16; ++code) {
    const Offsets o{code / 256, code / 16 % 16, code % 16};
    const bool simple = (o[0] == 0) + (o[1] == 0) + (o[2] == 0) == 2 ||
                        (o[0] == o[1] && o[1] == o[2]) || (o[0] | o[1] | o[2]) % 4 == 0;
    if (subject.tuned || simple) rig.run(subject, rig.place(subject.dtype, 5003 + code % 11, o));
  }
}

void check_in_place(Rig& rig, const Subject& subject) {
  for (const long long n : {1LL, 1003LL, elements_in(24 << 20, subject) + 3}) {
    for (const Offsets& offsets : {aligned, skewed}) {
      for (int alias = 0; alias < 4; ++alias) {
        Case job = rig.place(subject.dtype, n, offsets);
        if (alias >= 2) job.b = job.a;
        if (alias < 3) job.c = alias == 0 ? job.a : job.b;
        rig.run(subject, job);
      }
    }
  }
}

void check_refusals(Rig& rig, const Subject& subject) {
  const int n = 200, bytes = format_of(subject.dtype).bytes;
  const Case job = rig.place(subject.dtype, n);
  rig.run(subject, job);
  for (char* input : {job.a, job.b}) {
    Case moved = job;
    for (const int shift : {1 - n, -16, -1, 1, 16, n - 1}) {
      moved.c = input + shift * bytes;
      expect(rig, subject, "a shifted overlap", moved, cudaErrorInvalidValue, 0);
    }
    for (const int shift : {-n, n}) {
      moved.c = input + shift * bytes;
      expect(rig, subject, "an adjacent output", moved, cudaSuccess, 1);
    }
  }
  for (const auto array : {&Case::a, &Case::b, &Case::c}) {
    Case missing = job;
    missing.*array = nullptr;
    expect(rig, subject, "a null array", missing, cudaErrorInvalidValue, 0);
  }
}

void check_empty(Rig& rig, const Subject& subject) {
  Case job = rig.place(subject.dtype, 0);
  rig.run(subject, job);
  job.a = job.b = job.c = nullptr;
  expect(rig, subject, "n = 0", job, cudaSuccess, 0);
}

// Every pair of special values and some random ones, against the host's arithmetic.
void check_special_values(Rig& rig, const Subject& subject) {
  const std::vector<Bits> special = special_values(subject.dtype);
  const size_t count = special.size(), bytes = format_of(subject.dtype).bytes;
  const size_t lead = 200, n = lead + count * count + 3001;
  const auto input = [&](int side, size_t i) {
    if (i < lead || i - lead >= count * count) return random_value(subject.dtype, side, i);
    return special[side == 0 ? (i - lead) / count : (i - lead) % count];
  };
  for (const Offsets& offsets : {aligned, skewed}) {
    const Case job = rig.place(subject.dtype, n, offsets);
    rig.run(subject, job);
    std::vector<char> host[3];
    for (std::vector<char>& array : host) array.resize(n * bytes);
    for (size_t i = 0; i < n; ++i) {
      const Bits a = input(0, i), b = input(1, i), poison = ~reference_sum(subject.dtype, a, b);
      memcpy(&host[0][i * bytes], &a, bytes);
      memcpy(&host[1][i * bytes], &b, bytes);
      memcpy(&host[2][i * bytes], &poison, bytes);
    }
    const auto copy = [&](void* to, const void* from) {
      must(cudaMemcpyAsync(to, from, n * bytes, cudaMemcpyDefault, rig.stream()));
    };
    copy(job.a, host[0].data());
    copy(job.b, host[1].data());
    copy(job.c, host[2].data());
    rig.call(subject, job);
    copy(host[2].data(), job.c);
    rig.finish();
    for (size_t i = 0; i < n; ++i) {
      const Bits a = input(0, i), b = input(1, i), wanted = reference_sum(subject.dtype, a, b);
      Bits got = 0;
      memcpy(&got, &host[2][i * bytes], bytes);
      if (same(subject.dtype, got, wanted)) continue;
      char text[120];
      snprintf(text, sizeof text, "%#llx + %#llx gave %#llx, not %#llx", a, b, got, wanted);
      throw Failure(text);
    }
  }
}

void check_exact_allocations(Rig& rig, const Subject& subject) {
  for (const long long n : {3LL, 1003LL, 24'577LL}) run_exact(rig, subject, n, aligned);
  // Past the distance at which prefetching starts.
  if (subject.dtype == Dtype::f64)
    run_exact(rig, subject, elements_in(3 << 19, subject) + 1, aligned);
  if (!subject.tuned) return;
  for (const Offsets& offsets : {skewed, Offsets{1, 0, 0}, Offsets{0, 7, 0}, Offsets{0, 0, 15}}) {
    for (const long long n : {9LL, 1003LL}) run_exact(rig, subject, n, offsets);
  }
}

// Only kernels with shared memory can race in it, and a block reuses it only when the grid strides.
// The element type makes no difference to that, and the widest is the quickest to verify.
void check_staged_tiles(Rig& rig, const Subject& subject) {
  const auto has = [&](const char* word) { return subject.name.find(word) != std::string::npos; };
  if (!has("bulk") && !has("async")) return;
  run_exact(rig, subject, 5003, aligned);
  if (subject.dtype == Dtype::f64 && has("strided")) {
    run_exact(rig, subject, elements_in(2 << 20, subject) + 3, aligned);
  }
}
