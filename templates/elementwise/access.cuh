#pragma once

#include "arrays.cuh"

enum Hint {
  normal,
  cg,     // Cached in L2 only.
  cs,     // First in line for eviction.
  nc,     // Through the read-only path, so only for arrays that the kernel cannot write.
  na,     // Not allocated in L1.
  na256,  // Not allocated in L1, and L2 fetches 256 bytes at a time.
  wt,     // Written through.
};

#if __CUDA_ARCH__ >= 1000 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209
constexpr int widest_access = 32;
#else
constexpr int widest_access = 16;
#endif

// clang-format off
// Inline PTX takes only literal text. The clobber keeps all loads ahead of the first store.
#define VECTUNE_LOAD(hint)                                                                        \
  if constexpr (Bytes == 4) {                                                                     \
    asm volatile("ld.global" hint ".b32 %0, [%1];" : "=r"(w[0]) : "l"(from) : "memory");          \
  } else if constexpr (Bytes == 8) {                                                              \
    asm volatile("ld.global" hint ".v2.b32 {%0, %1}, [%2];"                                       \
                 : "=r"(w[0]), "=r"(w[1]) : "l"(from) : "memory");                                \
  } else if constexpr (Bytes == 16) {                                                             \
    asm volatile("ld.global" hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                               \
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]) : "l"(from) : "memory");        \
  } else if constexpr (Bytes == 32) {                                                             \
    asm volatile("ld.global" hint ".v8.b32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];"               \
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]),                                \
                   "=r"(w[4]), "=r"(w[5]), "=r"(w[6]), "=r"(w[7]) : "l"(from) : "memory");        \
  }

template <int Load, int Bytes>
__device__ __forceinline__ void load_vector(Vector<Bytes>& x, const Vector<Bytes>* from) {
  if constexpr (Bytes > widest_access) {
    const auto* halves = reinterpret_cast<const Vector<16>*>(from);
    Vector<16> low, high;
    load_vector<Load>(low, halves);
    load_vector<Load>(high, halves + 1);
    for (int i = 0; i < 4; ++i) x.word[i] = low.word[i], x.word[4 + i] = high.word[i];
  } else {
    unsigned* w = x.word;
    if constexpr (Load == normal) { VECTUNE_LOAD("") }
    if constexpr (Load == cg) { VECTUNE_LOAD(".cg") }
    if constexpr (Load == cs) { VECTUNE_LOAD(".cs") }
    if constexpr (Load == nc) { VECTUNE_LOAD(".nc") }
#if __CUDA_ARCH__ >= 700
    if constexpr (Load == na) { VECTUNE_LOAD(".L1::no_allocate") }
#else  // CUDA 12 builds for sm_52 unless it is told otherwise.
    if constexpr (Load == na) { VECTUNE_LOAD("") }
#endif
#if __CUDA_ARCH__ >= 800
    if constexpr (Load == na256) { VECTUNE_LOAD(".L1::no_allocate.L2::256B") }
#else
    if constexpr (Load == na256) { VECTUNE_LOAD("") }
#endif
  }
}
#undef VECTUNE_LOAD

#define VECTUNE_STORE(hint)                                                                       \
  if constexpr (Bytes == 4) {                                                                     \
    asm volatile("st.global" hint ".b32 [%0], %1;" :: "l"(to), "r"(w[0]) : "memory");             \
  } else if constexpr (Bytes == 8) {                                                              \
    asm volatile("st.global" hint ".v2.b32 [%0], {%1, %2};"                                       \
                 :: "l"(to), "r"(w[0]), "r"(w[1]) : "memory");                                    \
  } else if constexpr (Bytes == 16) {                                                             \
    asm volatile("st.global" hint ".v4.b32 [%0], {%1, %2, %3, %4};"                               \
                 :: "l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]) : "memory");              \
  } else if constexpr (Bytes == 32) {                                                             \
    asm volatile("st.global" hint ".v8.b32 [%0], {%1, %2, %3, %4, %5, %6, %7, %8};"               \
                 :: "l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]),                          \
                    "r"(w[4]), "r"(w[5]), "r"(w[6]), "r"(w[7]) : "memory");                       \
  }

template <int Store, int Bytes>
__device__ __forceinline__ void store_vector(Vector<Bytes>* to, const unsigned* w) {
  if constexpr (Bytes > widest_access) {
    store_vector<Store>(reinterpret_cast<Vector<16>*>(to), w);
    store_vector<Store>(reinterpret_cast<Vector<16>*>(to) + 1, w + 4);
  } else {
    if constexpr (Store == normal) { VECTUNE_STORE("") }
    if constexpr (Store == cs) { VECTUNE_STORE(".cs") }
    if constexpr (Store == wt) { VECTUNE_STORE(".wt") }
#if __CUDA_ARCH__ >= 700
    if constexpr (Store == na) { VECTUNE_STORE(".L1::no_allocate") }
#else
    if constexpr (Store == na) { VECTUNE_STORE("") }
#endif
  }
}
#undef VECTUNE_STORE
// clang-format on
