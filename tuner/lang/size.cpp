#include "tuner/lang/size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>

#include "tuner/core/text.hpp"

namespace vectune {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::size_t longest_size = 64;

/// Reads `product {(+|-) product}`, where a product is `factor {(x|*) factor}`.
class SizeReader {
 public:
  explicit SizeReader(std::string_view text) : typed_(text), text_(lowercase(trim(text))) {}

  std::uint64_t read() {
    if (text_.size() > longest_size) throw refusal("it is too long");
    if (text_.starts_with('-')) throw refusal("it is negative");
    Wide total = product();
    while (at_ < text_.size()) {
      if (take("+")) {
        total = bounded(total + product());
      } else if (take("-")) {
        const Wide less = product();
        if (less > total) throw refusal("it is negative. A range is written as 2^10..2^12");
        total -= less;
      } else {
        throw malformed();
      }
    }
    return static_cast<std::uint64_t>(total);
  }

 private:
  Wide product() {
    Wide value = factor();
    while (take("x") || take("*")) value = bounded(value * factor());
    return value;
  }

  // Decimals are kept as a fraction, so that 1.1e6 is exact and 1.5 is refused.
  Wide factor() {
    if (take("0x")) return hexadecimal();
    Wide value = 0;
    const int whole_digits = digits(value);
    if (take("^") || take("**")) return power(value, small_number());
    if (take("<<")) return shifted(value);
    Wide divisor = 1;
    if (take(".")) divisor = power(10, digits(value));
    const bool has_unit = text_.find_first_of("ekmgt", at_) == text_.find_first_not_of(' ', at_) &&
                          at_ < text_.size();
    if (divisor == 1000 && whole_digits <= 3 && !has_unit)
      throw refusal("its '.' could be a decimal point, or group digits. Group them with '_'");
    if (take("e")) {
      take("+");
      value *= power(10, small_number());
    }
    value = bounded(value, max_size * divisor) * multiplier();
    if (value % divisor != 0) throw refusal("it is not a whole number of elements");
    return bounded(value / divisor);
  }

  Wide hexadecimal() {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value, 16);
    if (error == std::errc::invalid_argument) throw malformed();
    at_ = end - text_.data();
    return bounded(error == std::errc() ? value : ~Wide{0});
  }

  Wide shifted(Wide value) {
    if (text_.find_first_of("+-") != std::string::npos)
      throw refusal("in C, + and - come before <<. Write 2^20+1");
    const int count = small_number();
    Wide times = 1;
    while (take("*")) times = bounded(times * factor());
    if (times > 1 && count * times < std::bit_width(max_size))  // Then C's reading is a size too.
      throw refusal("in C, * comes before <<. Write 4*2^10");
    return bounded(bounded(bounded(value) * power(2, count)) * times);
  }

  Wide multiplier() {
    int step = 0;
    for (const char* prefix : {"k", "m", "g", "t"}) {
      ++step;
      if (take(prefix)) return power(take("i") ? 1024 : 1000, step);
    }
    return 1;
  }

  /// Appends the next digits to `value` and returns how many there were.
  int digits(Wide& value) {
    int count = 0;
    for (; at_ < text_.size(); ++at_) {
      if (text_[at_] == '_' && count > 0) continue;
      if (std::isdigit(static_cast<unsigned char>(text_[at_])) == 0) break;
      value = bounded(value * 10 + (text_[at_] - '0'), Wide{max_size} * max_size);
      ++count;
    }
    if (count == 0) throw malformed();
    return count;
  }

  int small_number() {
    skip_spaces();
    Wide value = 0;
    digits(value);
    return static_cast<int>(bounded(value, 64));
  }

  Wide power(Wide base, int exponent) const {
    Wide value = 1;
    while (exponent-- > 0) value = bounded(value * base);
    return value;
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(' ', at_), text_.size()); }

  bool take(std::string_view token) {
    skip_spaces();
    if (text_.compare(at_, token.size(), token) != 0) return false;
    at_ += token.size();
    return true;
  }

  Wide bounded(Wide value, Wide limit = max_size) const {
    if (value > limit) throw refusal("it is over the limit of 2^40 elements");
    return value;
  }

  Error malformed() const {
    return refusal("write a count of elements, such as 1000000, 1e6, 2^20, 1024x1024, 4M or 4Mi");
  }

  Error refusal(std::string_view why) const {
    return bad_input(fmt::format("{} is not a size: {}", quote(typed_), why));
  }

  std::string_view typed_;
  std::string text_;
  std::size_t at_ = 0;
};

std::uint64_t parse_tunable_size(std::string_view text) {
  const std::uint64_t n = parse_size(text);
  if (n == 0) throw bad_input("a size of 0 has nothing to time: start from 1");
  return n;
}

bool is_digit_group(const std::string& text) { return text.size() == 3 && parse_integer(text); }

/// Whether two neighbouring pieces of a list could be one number, as in 1,000 or 65,536.
bool looks_like_digit_groups(const std::string& left, const std::string& right) {
  const auto head = parse_integer(left);
  return head && left.size() <= 3 && is_digit_group(right) &&
         (right.starts_with('0') || left.size() < 3 || parse_integer(right) <= head);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) { return SizeReader(text).read(); }

std::vector<std::uint64_t> parse_sizes(std::string_view text) {
  const std::vector<std::string> pieces = split(text, ',');
  std::vector<std::uint64_t> sizes;
  for (std::size_t i = 0, start = 0; i < pieces.size(); ++i, start = text.find(',', start) + 1) {
    const std::string& piece = pieces[i];
    if (i > 0 && looks_like_digit_groups(pieces[i - 1], piece) &&
        text.substr(0, start).ends_with(pieces[i - 1] + ',') &&
        text.substr(start).starts_with(piece)) {
      throw bad_input(fmt::format(
          "{} could be one size or several: group digits with '_', or put a space after each comma",
          quote(text)));
    }
    const std::size_t dots = piece.find("..");
    const std::uint64_t first = parse_tunable_size(piece.substr(0, dots));
    const std::uint64_t last =
        dots == std::string::npos ? first : parse_tunable_size(piece.substr(dots + 2));
    if (first > last) {
      throw bad_input(fmt::format("the range {} runs backwards: swap its ends", quote(piece)));
    }
    for (std::uint64_t n = first; n < last; n *= 2) sizes.push_back(n);
    sizes.push_back(last);
  }
  std::sort(sizes.begin(), sizes.end());
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

std::string format_size(std::uint64_t n) {
  if (n >= 1024 && std::has_single_bit(n)) return fmt::format("2^{}", std::countr_zero(n));
  return std::to_string(n);
}

std::string sizes_word(const std::vector<std::uint64_t>& sizes) {
  const std::vector<std::string> texts = mapped(sizes, format_size);
  const bool is_ambiguous = std::any_of(texts.begin() + 1, texts.end(), is_digit_group);
  return is_ambiguous ? "'" + join(texts, ", ") + "'" : join(texts, ",");
}

std::uint64_t last_size_nearer(std::uint64_t lower, std::uint64_t upper) {
  const Wide square = Wide{lower} * upper;
  auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(square))) + 1;
  while (Wide{root} * root > square) --root;
  return root;
}

}  // namespace vectune
