#pragma once

template <int Bytes>
struct alignas(Bytes) Vector {
  unsigned word[Bytes / 4];

  // As an array of 4-byte or 8-byte packs.
  template <class Pack>
  __device__ __forceinline__ Pack get(unsigned i) const {
    if constexpr (sizeof(Pack) == 4) {
      return word[i];
    } else {
      return Pack{word[2 * i + 1]} << 32 | word[2 * i];
    }
  }
  __device__ __forceinline__ void set(unsigned i, unsigned pack) { word[i] = pack; }
  __device__ __forceinline__ void set(unsigned i, unsigned long long pack) {
    word[2 * i] = static_cast<unsigned>(pack);
    word[2 * i + 1] = static_cast<unsigned>(pack >> 32);
  }
};

enum class Load {
  normal,
  cg,     // Cached in L2 only.
  cs,     // First in line for eviction.
  nc,     // Through the read-only path. Safe in place: only the reader later writes an element.
  na,     // Not allocated in L1.
  na256,  // The same, and L2 fetches 256 bytes at a time.
};

enum class Store {
  normal,
  cs,    // First in line for eviction.
  wt,    // Written through.
  na,    // Not allocated in L1.
  bulk,  // By the copy engine. Only the bulk kernel can; elsewhere it is a normal store.
};

#if __CUDA_ARCH__ >= 1000 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209
#define VECTUNE_WIDEST 32
#else
#define VECTUNE_WIDEST 16
#endif

// CUDA 12 builds for sm_52 unless it is told otherwise.
#if __CUDA_ARCH__ >= 700
#define VECTUNE_NO_ALLOCATE ".L1::no_allocate"
#else
#define VECTUNE_NO_ALLOCATE ""
#endif

#if __CUDA_ARCH__ >= 800
#define VECTUNE_L2_256B ".L2::256B"
#else
#define VECTUNE_L2_256B ""
#endif

// Inline PTX takes only literal text, hence the macros. The memory clobbers keep each access where
// it is written: all of a thread's loads are in flight before its first store.
// clang-format off
#define VECTUNE_LOAD(hint)                                                                        \
  if constexpr (Bytes == 4) {                                                                     \
    asm volatile("ld.global" hint ".b32 %0, [%1];" : "=r"(w[0]) : "l"(from) : "memory");          \
  } else if constexpr (Bytes == 8) {                                                              \
    asm volatile("ld.global" hint ".v2.b32 {%0, %1}, [%2];"                                       \
                 : "=r"(w[0]), "=r"(w[1]) : "l"(from) : "memory");                                \
  } else if constexpr (Bytes == 16) {                                                             \
    asm volatile("ld.global" hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                               \
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]) : "l"(from) : "memory");        \
  } else {                                                                                        \
    asm volatile("ld.global" hint ".v8.b32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];"               \
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]),                                \
                   "=r"(w[4]), "=r"(w[5]), "=r"(w[6]), "=r"(w[7]) : "l"(from) : "memory");        \
  }

#define VECTUNE_STORE(hint)                                                                       \
  if constexpr (Bytes == 4) {                                                                     \
    asm volatile("st.global" hint ".b32 [%0], %1;" :: "l"(to), "r"(w[0]) : "memory");             \
  } else if constexpr (Bytes == 8) {                                                              \
    asm volatile("st.global" hint ".v2.b32 [%0], {%1, %2};"                                       \
                 :: "l"(to), "r"(w[0]), "r"(w[1]) : "memory");                                    \
  } else if constexpr (Bytes == 16) {                                                             \
    asm volatile("st.global" hint ".v4.b32 [%0], {%1, %2, %3, %4};"                               \
                 :: "l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]) : "memory");              \
  } else {                                                                                        \
    asm volatile("st.global" hint ".v8.b32 [%0], {%1, %2, %3, %4, %5, %6, %7, %8};"               \
                 :: "l"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]),                          \
                    "r"(w[4]), "r"(w[5]), "r"(w[6]), "r"(w[7]) : "memory");                       \
  }
// clang-format on

template <Load Hint, int Bytes>
__device__ __forceinline__ void load_words(unsigned* w, const char* from) {
  if constexpr (Bytes > VECTUNE_WIDEST) {
    load_words<Hint, 16>(w, from);
    load_words<Hint, 16>(w + 4, from + 16);
  } else if constexpr (Hint == Load::cg) {
    VECTUNE_LOAD(".cg")
  } else if constexpr (Hint == Load::cs) {
    VECTUNE_LOAD(".cs")
  } else if constexpr (Hint == Load::nc) {
    VECTUNE_LOAD(".nc")
  } else if constexpr (Hint == Load::na) {
    VECTUNE_LOAD(VECTUNE_NO_ALLOCATE)
  } else if constexpr (Hint == Load::na256) {
    VECTUNE_LOAD(VECTUNE_NO_ALLOCATE VECTUNE_L2_256B)
  } else {
    VECTUNE_LOAD("")
  }
}

template <Store Hint, int Bytes>
__device__ __forceinline__ void store_words(char* to, const unsigned* w) {
  if constexpr (Bytes > VECTUNE_WIDEST) {
    store_words<Hint, 16>(to, w);
    store_words<Hint, 16>(to + 16, w + 4);
  } else if constexpr (Hint == Store::cs) {
    VECTUNE_STORE(".cs")
  } else if constexpr (Hint == Store::wt) {
    VECTUNE_STORE(".wt")
  } else if constexpr (Hint == Store::na) {
    VECTUNE_STORE(VECTUNE_NO_ALLOCATE)
  } else {
    VECTUNE_STORE("")
  }
}

#undef VECTUNE_LOAD
#undef VECTUNE_STORE
#undef VECTUNE_NO_ALLOCATE
#undef VECTUNE_L2_256B
#undef VECTUNE_WIDEST

template <Load Hint, int Bytes>
__device__ __forceinline__ Vector<Bytes> load(const Vector<Bytes>* from) {
  Vector<Bytes> value;
  load_words<Hint, Bytes>(value.word, reinterpret_cast<const char*>(from));
  return value;
}

template <Store Hint, int Bytes>
__device__ __forceinline__ void store(Vector<Bytes>* to, const Vector<Bytes>& value) {
  store_words<Hint, Bytes>(reinterpret_cast<char*>(to), value.word);
}
