#include "db/dump.hpp"

#include <fmt/format.h>

#include <array>
#include <istream>
#include <ostream>

#include "db/json.hpp"
#include "tuner/core/text.hpp"

namespace vectune {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class LineReader {
 public:
  explicit LineReader(std::istream& in) : in_(in) {}

  /// The next line that is not blank, valid until the next call. Empty at the end.
  std::string_view next() {
    while (!in_.eof()) {
      ++number_;
      read_line();
      if (number_ == 1 && line_.starts_with(byte_order_mark)) {
        line_.erase(0, byte_order_mark.size());
      }
      if (!trim(line_).empty()) return trim(line_);
    }
    return {};
  }

  std::size_t number() const { return number_; }

 private:
  // In pieces, since std::getline would take any amount of memory for a file with no line ends.
  void read_line() {
    line_.clear();
    for (;;) {
      std::array<char, 4096> piece{};
      in_.getline(piece.data(), piece.size());
      if (in_.bad() || (in_.gcount() == 0 && !in_.eof())) {
        throw bad_input("it cannot be read: check that it is a file that you may read");
      }
      line_.append(piece.data(), in_.gcount());
      if (line_.size() > longest_dump_line) {
        throw bad_input(fmt::format("the line is longer than {} MiB", longest_dump_line >> 20));
      }
      if (in_.good()) line_.pop_back();  // gcount() included the line end.
      if (in_.good() || in_.eof()) return;
      in_.clear();
    }
  }

  std::istream& in_;
  std::string line_;
  std::size_t number_ = 0;
};

ImportCounts import_records(Store& store, LineReader& lines) {
  ImportCounts counts;
  for (;;) {
    const std::string_view line = lines.next();
    if (line.empty()) throw bad_input("the dump is cut short: copy or write it again");
    const DumpRecord record = parse_record(line);
    if (const auto* run = std::get_if<Run>(&record)) {
      counts.add(store, *run);
    } else if (const auto* race = std::get_if<Race>(&record)) {
      counts.add(store, *race);
    } else {
      const auto& end = std::get<DumpEnd>(record);
      if (end == DumpEnd{counts.runs, counts.races}) return counts;
      throw bad_input(fmt::format(
          "the dump has {} runs and {} races, but was written with {} and {}: write it again",
          counts.runs, counts.races, end.runs, end.races));
    }
  }
}

}  // namespace

void ImportCounts::add(Store& store, const Run& run) {
  ++runs;
  new_runs += store.add(run) ? 1 : 0;
}

void ImportCounts::add(Store& store, const Race& race) {
  ++races;
  new_races += store.add(race) ? 1 : 0;
}

void require_written(const std::ostream& out) {
  if (!out) throw run_failed("the dump cannot be written: check for free space");
}

void dump(const Store& store, DumpScope scope, std::ostream& out) {
  const auto write = [&](const auto& record, std::size_t& count) {
    require_written(out << to_json(record) << '\n');
    ++count;
  };
  DumpEnd end;
  out << dump_header() << '\n';
  store.visit(
      scope, [&](const Run& run) { write(run, end.runs); },
      [&](const Race& race) { write(race, end.races); });
  require_written(out << to_json(end) << '\n' << std::flush);
}

ImportCounts import_dump(Store& store, std::istream& in, std::string_view name) {
  LineReader lines(in);
  ImportCounts counts;
  store.atomically([&] {
    try {
      check_dump_header(lines.next());
      counts = import_records(store, lines);
      if (!lines.next().empty()) {
        throw bad_input("more follows the dump's last line: import dumps one at a time");
      }
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}, line {}: {}. Nothing of it was imported", name,
                                            lines.number(), error.what()));
    }
  });
  return counts;
}

}  // namespace vectune
