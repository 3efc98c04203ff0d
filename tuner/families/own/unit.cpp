#include "tuner/families/own/unit.hpp"

#include <fmt/format.h>

namespace vectune {
namespace {

// A launch passes bytes, so only how each parameter is passed has to agree. This is C++11, and goes
// before the user's macros.
constexpr std::string_view signature_templates = R"(template <class... T> struct vectune_list {};
template <class T> struct vectune_passed { using type = T; };
template <class T> struct vectune_passed<T*> { using type = void*; };
template <> struct vectune_passed<unsigned> { using type = int; };
template <> struct vectune_passed<long> { using type = long long; };
template <> struct vectune_passed<unsigned long> { using type = long long; };
template <> struct vectune_passed<unsigned long long> { using type = long long; };
template <class... T> vectune_list<typename vectune_passed<T>::type...> vectune_taken(void (*)(T...));
template <class A, class B> struct vectune_same { static constexpr bool vectune_is = false; };
template <class A> struct vectune_same<A, A> { static constexpr bool vectune_is = true; };
)";

}  // namespace

CompileUnit own_unit(const OwnKernel& own, const OwnCall& call, const Config& config, Dtype dtype) {
  const auto kernels = mapped(
      call.launches, [&](const OwnLaunch& launch) { return kernel_name(launch, config, dtype); });
  CompileUnit unit = compile_unit(call.source, own.flags, macros_of(own, config, dtype), kernels);
  unit.variables = mapped(filtered(own.arguments, &Operand::is_symbol), &Operand::name);
  unit.source.insert(0, signature_templates);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto types =
        mapped(call.launches[i].arguments, [&](const std::string& name) -> std::string {
          return own.argument(name).is_array() ? "void*" : own.argument(name).cpp_type(dtype);
        });
    unit.source += fmt::format(
        "\n#line 1 \"its arguments\"\nstatic_assert(vectune_same<decltype(vectune_taken(&{0})), "
        "vectune_list<{1}>>::vectune_is, \"the kernel does not take the arguments ({1})\");\n",
        kernels[i], join(types, ", "));
  }
  return unit;
}

}  // namespace vectune
