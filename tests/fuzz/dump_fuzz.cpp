// The input is a dump, imported into an empty store.

#include <sstream>

#include "db/dump.hpp"
#include "tests/fuzz/support.hpp"

namespace vectune {
namespace {

Store empty_store(std::string_view name) { return Store::open_for_writing(scratch_file(name, "")); }

std::string text_of(const Store& store) {
  std::ostringstream out;
  dump(store, DumpScope::everything, out);
  return out.str();
}

ImportCounts import_text(Store& store, std::string_view text) {
  std::istringstream in{std::string(text)};
  return import_dump(store, in, "the input");
}

}  // namespace

void fuzz(std::string_view input) {
  // Making a store takes far longer than a refusal, so this one stays for as long as it is empty.
  static std::optional<Store> store;
  if (!store) store = empty_store("first.db");
  static const std::string nothing = text_of(*store);

  if (!accepts([&] { import_text(*store, input); })) {
    require_that(text_of(*store) == nothing && store->gpus().empty(), "a refusal adds nothing");
    return;
  }
  const std::string text = text_of(*store);
  const ImportCounts again = import_text(*store, input);
  require_that(again.new_runs + again.new_races == 0, "a second import adds nothing");
  store.reset();

  Store copy = empty_store("second.db");
  import_text(copy, text);
  require_that(text_of(copy) == text, "a dump imports and dumps to the same bytes", text);
}

}  // namespace vectune
