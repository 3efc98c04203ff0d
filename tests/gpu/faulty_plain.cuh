// Follows a copy of plain.cuh whose function is renamed to sound_plain. The unroll picks the fault.
template <class Op, class Config>
__device__ __forceinline__ void plain(const Arrays<Op>& v) {
  constexpr int fault = Config::unroll;
  const bool first_thread = blockIdx.x == 0 && threadIdx.x == 0;
  if (fault == 2 && first_thread) __trap();
  Arrays<Op> seen = v;
  if (fault == 3) seen.n = v.n / 8 * 8;
  sound_plain<Op, Config>(seen);
  if (fault == 4 && first_thread) v.out[0][v.n] = 0x1234;
  static_assert(fault != 5, "planted");
  if (fault == 6 && first_thread) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do {
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (now - start < 2000000000);
  }
}
