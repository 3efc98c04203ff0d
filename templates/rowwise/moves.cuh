#pragma once

#include "tile.cuh"

// What one instruction moves of so many bytes.
template <int Bytes>
__device__ auto unit_of() {
  if constexpr (Bytes == 1) return static_cast<unsigned char>(0);
  if constexpr (Bytes == 2) return static_cast<unsigned short>(0);
  if constexpr (Bytes == 4) return 0u;
  if constexpr (Bytes == 8) return uint2{};
  if constexpr (Bytes >= 16) return uint4{};
}

// Wide accesses are spelt out, since the compiler may split them.
template <Caching Hint, class Unit>
__device__ __forceinline__ void load_unit(Unit& x, const Unit* from) {
  if constexpr (Hint == Caching::cs) {
    x = __ldcs(from);
  } else if constexpr (sizeof x == 16) {
    asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                 : "l"(from)
                 : "memory");
  } else if constexpr (sizeof x == 8) {
    asm volatile("ld.global.v2.b32 {%0, %1}, [%2];" : "=r"(x.x), "=r"(x.y) : "l"(from) : "memory");
  } else {
    x = *from;
  }
}

template <Caching Hint, class Unit>
__device__ __forceinline__ void store_unit(Unit* to, Unit x) {
  if constexpr (Hint == Caching::cs) {
    __stcs(to, x);
  } else if constexpr (sizeof x == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(x.x), "r"(x.y), "r"(x.z),
                 "r"(x.w)
                 : "memory");
  } else if constexpr (sizeof x == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(x.x), "r"(x.y) : "memory");
  } else {
    *to = x;
  }
}
