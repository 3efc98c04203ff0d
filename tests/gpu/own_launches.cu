// Calls the exports of test_own_launches.py, mostly at shapes that were not tuned, and holds them
// against the host. Its argument names the export. Every value is a small whole number, so that
// results are exact.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "constant_filled.cuh"
#include "fixed.cuh"
#include "gridsync_cooperative.cuh"
#include "other_file.cuh"
#include "partials_max.cuh"
#include "partials_total.cuh"
#include "ragged.cuh"
#include "shape_axes.cuh"
#include "ticket.cuh"
#include "truthy.cuh"

#define REQUIRE(holds) \
  if (!(holds)) std::fprintf(stderr, "line %d: %s\n", __LINE__, #holds), std::exit(1)

constexpr int most = 1 << 20;
constexpr float untouched = -1;
static float* x;
static float* y;
static cudaStream_t stream;

static float input(int i) { return static_cast<float>(i % 7); }
static float doubled(int i) { return 2 * input(i); }

// Calls directly, and then from a graph. Nothing past `count` may be written.
template <class Call, class Right>
static void expect(int count, Call call, Right right) {
  for (const bool in_graph : {false, true}) {
    std::vector<float> got(count + 64, untouched);
    REQUIRE(!cudaMemcpy(y, got.data(), got.size() * sizeof(float), cudaMemcpyDefault));
    if (in_graph) REQUIRE(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REQUIRE(call() == cudaSuccess);
    if (in_graph) {
      cudaGraph_t graph;
      cudaGraphExec_t ready;
      REQUIRE(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiate(&ready, graph, 0));
      REQUIRE(!cudaGraphLaunch(ready, stream) && !cudaGraphLaunch(ready, stream));
    }
    REQUIRE(!cudaMemcpy(got.data(), y, got.size() * sizeof(float), cudaMemcpyDefault));
    for (int i = 0; i < count + 64; ++i) REQUIRE(got[i] == (i < count ? right(i) : untouched));
  }
}

template <class Function>
static void expect_doubling(Function function, std::initializer_list<int> sizes) {
  for (const int n : sizes)
    expect(
        n, [&] { return function(x, y, n, stream); }, doubled);
}

template <class Function>
static void expect_total(Function function, size_t (*workspace_bytes)(size_t)) {
  for (const int n : {1, 4099, most}) {
    void* workspace = nullptr;
    REQUIRE(!cudaMalloc(&workspace, workspace_bytes(n)));
    REQUIRE(!cudaMemset(workspace, 0x55, workspace_bytes(n)));
    float total = 0;
    for (int i = 0; i < n; ++i) total += input(i);
    expect(
        1, [&] { return function(x, y, n, workspace, stream); }, [&](int) { return total; });
  }
}

static void expect_filter() {
  REQUIRE(vectune::constant_filled(x, y, 4099) == cudaErrorInvalidSymbol);
  const float on_host[8] = {0, 1, 2, 3, 4, 5, 6, 0};
  for (const int shift : {0, 3}) {
    REQUIRE(!vectune::constant_filled_set_weights(shift == 0 ? on_host : x + shift, stream));
    const auto filtered = [&](int i) {
      float sum = 0;
      for (int k = 0; k < 8; ++k) sum += input(k + shift) * input(i + k);
      return sum;
    };
    expect(
        4099, [] { return vectune::constant_filled(x, y, 4099, stream); }, filtered);
  }
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  std::vector<float> inputs(most);
  for (int i = 0; i < most; ++i) inputs[i] = input(i);
  REQUIRE(!cudaStreamCreate(&stream));
  REQUIRE(!cudaMalloc(&x, most * sizeof(float)) && !cudaMalloc(&y, (most + 64) * sizeof(float)));
  REQUIRE(!cudaMemcpy(x, inputs.data(), most * sizeof(float), cudaMemcpyDefault));

  if (name == "other_file") {
    expect_doubling(vectune::other_file, {1, 4099});
  } else if (name == "truthy") {
    expect_doubling(vectune::truthy, {1, 4099});
  } else if (name == "ragged") {
    expect_doubling(vectune::ragged, {4096, 4099, 100003});
  } else if (name == "gridsync_cooperative") {
    expect_doubling(vectune::gridsync_cooperative, {1, 4099});
    REQUIRE(vectune::gridsync_cooperative(x, y, most) == cudaErrorCooperativeLaunchTooLarge);
  } else if (name == "partials_total") {
    expect_total(vectune::partials_total, vectune::partials_total_workspace_bytes);
  } else if (name == "ticket") {
    expect_total(vectune::ticket, vectune::ticket_workspace_bytes);
  } else if (name == "partials_max") {
    expect(
        64, [] { return vectune::partials_max(x, y, 64 * 256, stream); },
        [](int block) {
          float sum = 0;
          for (int i = 0; i < 256; ++i) sum += input(256 * block + i);
          return sum;
        });
  } else if (name == "shape_axes") {
    expect(
        37 * 300, [] { return vectune::shape_axes(x, x + 4, y, 37, 300, stream); },
        [](int i) { return input(i) + input(4 + i % 300); });
  } else if (name == "fixed") {
    expect(
        3 * 4096, [] { return vectune::fixed(x, 4096, y, 3 * 4096, stream); }, doubled);
  } else {
    REQUIRE(name == "constant_filled");
    expect_filter();
  }
}
