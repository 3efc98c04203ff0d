#include "tuner/families/family.hpp"
#include "tuner/families/sum_rows/op.hpp"

namespace vectune {
namespace {

/// K varies fastest. With no `rows` there is every K.
std::vector<OpPtr> row_sums(const std::string&, const OpRequest& request,
                            const Templates& templates) {
  std::vector<RowSum> ways(1);
  for (const std::string key : {"producers", "layout", "accumulate", "pieces", "rows"}) {
    std::vector<std::string> values;
    if (request.contains(key)) values = split(request.at(key), ',');
    for (int k = 1; key == "rows" && !request.contains(key) && k <= RowSum::max_rows; ++k)
      values.push_back(std::to_string(k));
    if (values.empty()) continue;
    std::vector<RowSum> wider;
    for (RowSum way : ways) {
      for (const std::string& value : values) {
        set_option(way, key, value);
        add_once(wider, normalized(way));
      }
    }
    ways = wider;
  }
  if (request.contains("pieces") && !request.contains("producers"))
    throw bad_input("--pieces is for --producers");
  return mapped(ways, [&](const RowSum& how) {
    return sum_rows_op(how, templates, request.contains("rows"));
  });
}

OpOption row_option(const std::string& key, const std::string& help) {
  return {key, "LIST", help, "--op sum_rows", [](const std::string& name, const std::string& text) {
            RowSum unused;
            set_option(unused, name, text);
          }};
}

}  // namespace

Family sum_rows_family() {
  return {.names = {"sum_rows"},
          .options = {row_option("rows", "sum_rows: how many, from 1 to 16"),
                      row_option("layout", "sum_rows: planar (the default), interleaved"),
                      row_option("accumulate", "sum_rows: f32 (the default), native, pairwise"),
                      row_option("producers",
                                 "sum_rows: none (the default), store, atomic, vector_atomic"),
                      row_option("pieces", "With --producers: ordered (the default), scattered")},
          .from_request = row_sums,
          .from_key = [](std::string_view key, const Templates& templates) {
            return sum_rows_op(parse_row_sum(key), templates);
          }};
}

}  // namespace vectune
