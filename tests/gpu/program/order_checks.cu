// Order on a stream. Each case has new inputs, so a kernel that starts too soon reads wrong ones.

#include "checks.cuh"

namespace {

constexpr long long sizes[] = {4099, 70'003, (1 << 20) + 3};

/// Captures one call, and replays it on new inputs. `place` gives the same arrays each time.
void run_as_graph(Rig& rig, const Subject& subject, const std::function<Case()>& place) {
  Graph graph(rig.stream(), [&] { rig.call(subject, place()); });
  for (int replay = 0; replay < 3; ++replay) {
    const Case job = place();
    rig.prepare(job);
    graph.replay();
    rig.verify(job);
  }
  rig.finish();
}

}  // namespace

void check_graph(Rig& rig, const Subject& subject) {
  for (const Offsets& offsets : {Offsets{0, 0, 0}, Offsets{1, 2, 3}}) {
    run_as_graph(rig, subject, [&] { return rig.place(subject.dtype, 70'003, offsets); });
  }
}

void check_slow_producer(Rig& rig, const Subject& subject) {
  for (const long long n : sizes) {
    for (const Offsets& offsets : {Offsets{0, 0, 0}, Offsets{1, 2, 3}}) {
      rig.run(subject, rig.place(subject.dtype, n, offsets), {300, false});
    }
  }
}

void check_early_producer(Rig& rig, const Subject& subject) {
  for (const long long n : sizes) {
    for (unsigned round = 0; round < 16; ++round) {
      const Offsets offsets{round % 8 == 7, 0, 0};
      rig.run(subject, rig.place(subject.dtype, n, offsets), {1 + 4 * round, true});
    }
  }
}

// The producer's delay lets the whole chain be queued, so that its launches can overlap.
void check_chains(Rig& rig, const Subject& subject) {
  const auto chain = [&](long long n) {
    Case job = rig.place(subject.dtype, n);
    job.steps = 21;
    return job;
  };
  for (const long long n : sizes) {
    rig.run(subject, chain(n), {200, true});
    run_as_graph(rig, subject, [&] { return chain(n); });
  }
}
