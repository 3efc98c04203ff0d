#include "tuner/families/own/type_questions.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "tuner/core/text.hpp"

namespace vectune {

// A type's `kind` is 'i' for whole numbers, 'f', 'h' and 'b' for the floating-point ones, and 0 for
// any other.
std::string type_templates() {
  return R"(struct __half;
struct __nv_bfloat16;
template <class... T> struct vectune_list {};
template <class T> __global__ void vectune_question() {}
template <class T, bool = __is_enum(T)> struct vectune_plain { using type = T; };
template <class T> struct vectune_plain<T, true> { using type = __underlying_type(T); };
template <class... T> vectune_list<typename vectune_plain<T>::type...> vectune_parameters(void (*)(T...));
template <class T> constexpr auto vectune_align(T*, int) -> decltype(alignof(T)) { return alignof(T); }
constexpr int vectune_align(const volatile void*, ...) { return 1; }
template <class T> struct vectune_aligned { using type = char[1]; };
template <class T> struct vectune_aligned<T*> { using type = char[vectune_align((T*)nullptr, 0)]; };
template <class... T> vectune_list<typename vectune_aligned<T>::type...> vectune_alignments(void (*)(T...));
template <char Kind, int Bytes> struct vectune_facts { static constexpr int kind = Kind, bytes = Bytes; };
template <class T> struct vectune_type : vectune_facts<0, 0> {};
template <class T> struct vectune_type<const T> : vectune_type<T> {};
#define VECTUNE_TYPE(Kind, T) template <> struct vectune_type<T> : vectune_facts<Kind, sizeof(T)> {};
#define VECTUNE_WHOLE(T) VECTUNE_TYPE('i', signed T) VECTUNE_TYPE('i', unsigned T)
VECTUNE_WHOLE(char) VECTUNE_WHOLE(short) VECTUNE_WHOLE(int) VECTUNE_WHOLE(long) VECTUNE_WHOLE(long long)
VECTUNE_TYPE('i', char) VECTUNE_TYPE('i', bool) VECTUNE_TYPE('f', float) VECTUNE_TYPE('f', double)
template <> struct vectune_type<__half> : vectune_facts<'h', 2> {};
template <> struct vectune_type<__nv_bfloat16> : vectune_facts<'b', 2> {};
template <class Taken, class Given> struct vectune_fits {
  static constexpr bool value = vectune_type<Taken>::kind != 0 && vectune_type<Taken>::kind == vectune_type<Given>::kind &&
                                vectune_type<Taken>::bytes == vectune_type<Given>::bytes;
};
template <class Taken, class Given> struct vectune_fits<Taken*, Given*> {
  using T = vectune_type<Taken>;
  using G = vectune_type<Given>;
  static constexpr bool value = T::bytes < 2 || G::kind == 0 || (T::bytes == G::bytes && (T::kind == 'i' || T::kind == G::kind)) ||
                                (T::kind == 'i' && G::kind != 'i' && T::bytes > G::bytes);
};
constexpr bool vectune_all(...) { return false; }
constexpr bool vectune_all(vectune_list<>*, vectune_list<>*) { return true; }
template <class T, class G, class... Ts, class... Gs>
constexpr bool vectune_all(vectune_list<T, Ts...>*, vectune_list<G, Gs...>*) {
  return vectune_fits<T, G>::value && vectune_all((vectune_list<Ts...>*)nullptr, (vectune_list<Gs...>*)nullptr);
}
)";
}

std::string question(const std::string& expression) {
  return fmt::format("vectune_question<decltype({})>", expression);
}

std::vector<std::string> answers_in(const std::string& lowered_question) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(lowered_question.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string_view text = name ? name.get() : "";
  std::vector<std::string> answers;
  std::string answer;
  int depth = 0;
  for (const char c : text) {
    depth -= int{c == '>' || c == ')'};
    if (depth > 2 || (depth == 2 && c != ',')) {
      answer += c;
    } else if (!trim(answer).empty()) {
      answers.emplace_back(trim(std::exchange(answer, "")));
    }
    depth += int{c == '<' || c == '('};
  }
  return answers;
}

std::uint64_t length_of(const std::string& answer) {
  return std::stoull(answer.substr(answer.find('[') + 1));
}

}  // namespace vectune
