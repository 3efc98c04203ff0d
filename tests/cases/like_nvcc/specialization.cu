template <class T>
struct Scale {
  static constexpr int value = 1;
};
#include <vector>
template <>
struct Scale<float> {
  static constexpr int value = 7;
  std::vector<int> log;
};
extern "C" __global__ void k(float* y) { y[0] = Scale<float>::value; }
