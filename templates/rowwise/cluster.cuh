#pragma once

#if __CUDA_ARCH__ >= 900
// How the blocks of a cluster write into each other's shared memory. A barrier in the receiving
// block counts the bytes. The cluster's own barrier would need a fence, which waits for all loads
// and stores.
struct Mailbox {
  unsigned long long barrier;

  __device__ __forceinline__ unsigned place() const { return __cvta_generic_to_shared(this); }

  // By one thread.
  __device__ __forceinline__ void open() {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(place()) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

  // To where `slot` lies in another block, and to its copy of this mailbox.
  template <class Real>
  __device__ __forceinline__ void send(unsigned block, Real* slot, Real x) {
    void* const to = __cluster_map_shared_rank(slot, block);
    void* const counter = __cluster_map_shared_rank(this, block);
    if constexpr (sizeof x == 4) {
      asm volatile("st.async.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"l"(to),
                   "r"(__float_as_uint(x)), "l"(counter)
                   : "memory");
    } else {
      asm volatile("st.async.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"l"(to),
                   "l"(__double_as_longlong(x)), "l"(counter)
                   : "memory");
    }
  }

  // By the whole block. `uses` counts the earlier calls.
  __device__ __forceinline__ void receive(unsigned bytes, unsigned uses) {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(place()), "r"(bytes)
                   : "memory");
    }
    asm volatile(
        "{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], %1;"
        " @!p bra again; }" ::"r"(place()),
        "r"(uses % 2)
        : "memory");
  }
};
#endif
