#pragma once

// What a thread computes with. There is one value for each element of its tile, one for each of
// the tile's vectors, or one for all. Fewer values stand for more, as they do in NumPy.
template <class Real, int Count>
struct Values {
  Real of[Count];
};

template <class Real>
struct CountOf {
  static constexpr int value = 1;
};

template <class Real, int Count>
struct CountOf<Values<Real, Count>> {
  static constexpr int value = Count;
};

// Value `i` of `Wanted`.
template <int Wanted, class Real>
__device__ __forceinline__ Real pick(Real x, int) {
  return x;
}

template <int Wanted, class Real, int Count>
__device__ __forceinline__ Real pick(const Values<Real, Count>& x, int i) {
  return x.of[i / (Wanted / Count)];
}

template <auto Function, class... Operands>
__device__ __forceinline__ auto each(const Operands&... x) {
  constexpr int count = [] {
    int most = 1;
    ((most = CountOf<Operands>::value > most ? CountOf<Operands>::value : most), ...);
    return most;
  }();
  Values<decltype(Function(pick<count>(x, 0)...)), count> y;
#pragma unroll
  for (int i = 0; i < count; ++i) y.of[i] = Function(pick<count>(x, i)...);
  return y;
}
