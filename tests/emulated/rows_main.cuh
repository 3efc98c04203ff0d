// Runs the cases on standard input, one a line. It follows a self-test's checks and a table
// `tests`. The check sees packed arrays. The exported function gets copies, laid out as the case
// says.

struct RowCase {
  int subject;
  Extents shape;
  bool is_hard, is_in_place, prints_arrays;
  long long offsets[8], gaps[8];  // For each array, in elements: before it, and after each row.
};

inline void print_array(const Array& array) {
  std::printf("%s", array.name);
  for (long long i = 0; i < array.elements; ++i)
    std::printf(" %.17g", number_of(array.format, read_element(array.start, array.format, i)));
  std::printf("\n");
}

// Calls `visit(packed, placed, bytes)` for each row.
template <class Visit>
void for_each_row(const Array& packed, const Array& placed, Visit visit) {
  const long long width = packed.stride != 0 ? packed.stride : packed.elements;
  const int bytes = packed.format.bytes;
  for (long long row = 0; row * width < packed.elements; ++row) {
    visit(static_cast<char*>(packed.start) + row * width * bytes,
          static_cast<char*>(placed.start) + row * placed.stride * bytes, width * bytes);
  }
}

inline bool can_be_overwritten(const Array& input, const Array& output) {
  return !input.written && output.written && !output.read && input.stride == output.stride &&
         input.elements == output.elements && input.format.bytes == output.format.bytes &&
         input.subscript.columns == Subscript::Columns::each && input.subscript.has_rows;
}

inline cudaError_t call_on_copies(const RowCase& c, const Call& call, const Arrays& packed) {
  Arrays placed = packed;
  std::vector<std::string> before;
  const bool shares = c.is_in_place && can_be_overwritten(packed.front(), packed.back());
  for (size_t k = 0; k < packed.size() - shares; ++k) {
    Array& array = placed[k];
    const long long rows = array.stride != 0 ? array.elements / array.stride : 1;
    if (array.stride != 0) array.stride += c.gaps[k];
    const size_t bytes = (array.elements + (rows - 1) * c.gaps[k]) * array.format.bytes;
    const bool is_written = array.written || (shares && k == 0);
    array.start = emulator::allocate(k, c.offsets[k] * array.format.bytes, bytes,
                                     is_written ? emulator::Access::write : emulator::Access::read);
    before.emplace_back(static_cast<char*>(array.start), bytes);
    for_each_row(packed[k], array,
                 [](char* from, char* to, size_t n) { std::memcpy(to, from, n); });
    if (c.prints_arrays && array.read) print_array(packed[k]);
  }
  if (shares)
    placed.back().start = placed.front().start, placed.back().stride = placed.front().stride;

  const cudaError_t error = call(placed, nullptr);
  std::printf("launch %u %u", emulator::block_size.x, emulator::cluster_size);
  Word digest = 0;
  for (size_t k = packed.size(); k-- > 0;) {
    for_each_row(packed[k], placed[k], [&](char* to, char* from, size_t n) {
      if (packed[k].written) std::memcpy(to, from, n);
      digest = 31 * digest + std::hash<std::string_view>()({from, n});
      std::memset(from, 0x7b, n);
    });
    if (k < before.size() &&
        before[k].compare(0, before[k].size(), static_cast<char*>(placed[k].start),
                          before[k].size()) != 0)
      emulator::fail("a write between the rows of %s", packed[k].name);
  }
  std::printf(" %llu\n", digest);
  for (const Array& array : packed) {
    if (c.prints_arrays && array.written) std::printf("new_"), print_array(array);
  }
  return error;
}

int main() {
  while (std::getline(std::cin, emulator::case_line)) {
    RowCase c{};
    std::istringstream words(emulator::case_line);
    size_t axes = 0;
    words >> c.subject >> emulator::ptx_version >> axes;
    c.shape.resize(axes);
    for (long long& extent : c.shape) words >> extent;
    words >> c.is_hard >> c.is_in_place >> c.prints_arrays >> emulator::last_goes_first;
    for (int k = 0; k < 8; ++k) words >> c.offsets[k] >> c.gaps[k];
    if (!words) emulator::fail("the case is incomplete");

    Test test = tests[c.subject](c.shape);
    test.tested.call = [&c, call = test.tested.call](const Arrays& arrays, cudaStream_t) {
      return call_on_copies(c, call, arrays);
    };
    const Allocation memory(test.arrays);
    const std::string fault = check(test, memory.arrays, c.is_hard);
    if (!fault.empty()) emulator::fail("%s", fault.c_str());
  }
}
