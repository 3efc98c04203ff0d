#include "tests/standin/kernels.hpp"

#include <cmath>
#include <cstring>

// With these the checking kernels are plain C++, and one thread walks whole arrays.
#define __device__
#define __global__
constexpr struct { unsigned x; } blockIdx{0}, threadIdx{0}, blockDim{1}, gridDim{1};

#include "templates/probe/probe.cuh"

namespace standin {
namespace {

template <class Visit>
auto with_reference(const std::string& entry, Visit visit) {
  if (entry.starts_with("add_f16")) return visit(ReferenceF16{});
  if (entry.starts_with("add_bf16")) return visit(ReferenceBf16{});
  if (entry.starts_with("add_f32")) return visit(ReferenceF32{});
  if (entry.starts_with("add_f64")) return visit(ReferenceF64{});
  return visit(ReferenceI32{});
}

}  // namespace

std::uint64_t Add::bytes_moved() const {
  return 3 * n * with_reference(entry, [](auto reference) { return sizeof reference.sum(0, 0); });
}

bool run_probe(const std::string& name, void** arguments) {
  const auto probe = [&] { return *static_cast<Probe*>(arguments[0]); };
  if (name == "fill_inputs") {
    fill_inputs(probe());
  } else if (name == "poison_output") {
    poison_output(probe());
  } else if (name == "verify_arrays") {
    verify_arrays(probe(), *static_cast<Finding**>(arguments[1]));
  } else {
    return false;
  }
  return true;
}

void run_add(const Add& add, const std::string& fault) {
  with_reference(add.entry, [&](auto reference) {
    using Bits = typename decltype(reference)::Bits;
    auto* a = static_cast<Bits*>(add.a);
    auto* b = static_cast<Bits*>(add.b);
    auto* c = static_cast<Bits*>(add.c);
    const std::uint64_t end = fault == "skip_tail" ? add.n / 8 * 8 : add.n;
    for (std::uint64_t i = 0; i < end; ++i) c[i] = reference.sum(a[i], b[i]);
    if (fault == "overrun") c[add.n] = 0;
    if (fault == "clobber") b[add.n / 2] ^= Bits{1};
  });
}

}  // namespace standin
