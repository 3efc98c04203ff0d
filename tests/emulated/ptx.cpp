// The templates' inline PTX that touches memory. An asynchronous copy happens only once a thread
// waits for it, so a kernel that reads too early finds garbage.

#include <bit>
#include <cstring>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tests/emulated/emulator.hpp"
#include "tests/emulated/instruction.hpp"

namespace emulator {

std::size_t prefetches;

namespace {

struct Copy {
  char* to;
  const char* from;
  std::size_t bytes;
};

// It expects one arrival a phase.
struct TransactionBarrier {
  unsigned phase;
  bool arrived;
  std::size_t expected_bytes;
  std::vector<Copy> copies;
  std::deque<std::uint64_t> sent;  // The values that some of those copy.
};

std::vector<Copy> thread_copies[most_fibers];
std::unordered_map<const char*, TransactionBarrier> mbarriers;  // By their places.

std::uint32_t* vector_at(std::uint64_t address, std::size_t words, Access access) {
  return reinterpret_cast<std::uint32_t*>(
      checked(Space::global, address, 4 * words, 4 * words, access));
}

char* copied(Space space, std::uint64_t address, std::size_t bytes, Access access) {
  if (bytes == 0 || bytes % 16 != 0) fail("misaligned: a copy of %zu bytes", bytes);
  if (space == Space::shared) address += reinterpret_cast<std::uint64_t>(shared_memory);
  return checked(space, address, bytes, 16, access);
}

Copy copy_between(Space to, Space from, Operands x, std::size_t bytes) {
  return {copied(to, x[0], bytes, Access::write), copied(from, x[1], bytes, Access::read), bytes};
}

std::size_t complete(std::vector<Copy>& copies) {
  std::size_t bytes = 0;
  for (const Copy& copy : copies) {
    std::memcpy(copy.to, copy.from, copy.bytes);
    bytes += copy.bytes;
  }
  copies.clear();
  return bytes;
}

TransactionBarrier& barrier_at(const char* place) {
  if (!mbarriers.contains(place)) fail("an mbarrier that was not initialised");
  return mbarriers[place];
}

void load(Operands x, std::size_t words) {
  const std::uint32_t* from = vector_at(x[words], words, Access::read);
  for (std::size_t i = 0; i < words; ++i) output(x[i]) = from[i];
}

void store(Operands x, std::size_t words) {
  std::uint32_t* to = vector_at(x[0], words, Access::write);
  for (std::size_t i = 0; i < words; ++i) to[i] = static_cast<std::uint32_t>(x[1 + i]);
}

void reduce(Operands x, std::size_t words) {
  std::uint32_t* to = vector_at(x[0], words, Access::write);
  for (std::size_t i = 0; i < words; ++i) to[i] = add_halves(to[i], x[1 + i]);
}

void prefetch(Operands x, std::size_t) {
  checked(Space::global, x[0], 1, 1, Access::read);
  ++prefetches;
}

void bulk_prefetch(Operands x, std::size_t) {
  copied(Space::global, x[0], x[1], Access::read);
  ++prefetches;
}

void async_load(Operands x, std::size_t) {
  thread_copies[fiber_index].push_back(copy_between(Space::shared, Space::global, x, 16));
}

void narrow_async_load(Operands x, std::size_t) {
  const auto to = reinterpret_cast<std::uint64_t>(shared_memory + x[0]);
  thread_copies[fiber_index].push_back({checked(Space::shared, to, x[2], x[2], Access::write),
                                        checked(Space::global, x[1], x[2], x[2], Access::read),
                                        x[2]});
}

void start_counted(const Copy& copy, const char* barrier) {
  if (copy.to < barrier + 8 && barrier < copy.to + copy.bytes)
    fail("a copy overwrites its mbarrier");
  std::memset(copy.to, 0x7b, copy.bytes);  // From now on the old contents may be gone.
  barrier_at(barrier).copies.push_back(copy);
}

void bulk_load(Operands x, std::size_t) {
  const Copy copy = copy_between(Space::shared, Space::global, x, x[2]);
  start_counted(copy, shared_memory + x[3]);
}

template <std::size_t Bytes>
void async_store(Operands x, std::size_t) {
  const auto* const place = std::bit_cast<const char*>(x[2]);
  const auto* const value = reinterpret_cast<char*>(&barrier_at(place).sent.emplace_back(x[1]));
  start_counted({checked(Space::shared, x[0], Bytes, Bytes, Access::write), value, Bytes}, place);
}

void bulk_store(Operands x, std::size_t) {
  thread_copies[fiber_index].push_back(copy_between(Space::global, Space::shared, x, x[2]));
}

void await_copies(Operands, std::size_t) { complete(thread_copies[fiber_index]); }

void init_barrier(Operands x, std::size_t) {
  const auto address = reinterpret_cast<std::uint64_t>(shared_memory + x[0]);
  mbarriers[checked(Space::shared, address, 8, 8, Access::write)] = {};
}

void expect_bytes(Operands x, std::size_t) {
  TransactionBarrier& barrier = barrier_at(shared_memory + x[0]);
  if (std::exchange(barrier.arrived, true)) fail("two arrivals in one phase of an mbarrier");
  barrier.expected_bytes += x[1];
}

void await_phase(Operands x, std::size_t) {
  TransactionBarrier& barrier = barrier_at(shared_memory + x[0]);
  while (barrier.phase % 2 == x[1]) {
    barrier.expected_bytes -= complete(barrier.copies);
    if (barrier.arrived && barrier.expected_bytes == 0) {
      barrier.arrived = false;
      ++barrier.phase;
    } else {
      yield();
    }
  }
}

constexpr Instruction instructions[] = {
    {"ld.global", load},
    {"st.global", store},
    {"red.global.add.noftz", reduce},
    {"prefetch.global.L2 ", prefetch},
    {"cp.async.bulk.prefetch.L2.global ", bulk_prefetch},
    {"cp.async.cg.shared.global [%0], [%1], 16;", async_load},
    {"cp.async.ca.shared.global [%0], [%1], %2;", narrow_async_load},
    {"cp.async.wait_all;", await_copies},
    {"cp.async.bulk.shared::", bulk_load},
    {"cp.async.bulk.global.shared::", bulk_store},
    {"cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;", await_copies},
    {"st.async.mbarrier::complete_tx::bytes.b32 ", async_store<4>},
    {"st.async.mbarrier::complete_tx::bytes.b64 ", async_store<8>},
    {"mbarrier.init.shared.b64 [%0], 1;", init_barrier},
    {"mbarrier.arrive.expect_tx.", expect_bytes},
    {"{ .reg .pred p; again: mbarrier.try_wait.parity.", await_phase},
    {"fence.", [](Operands, std::size_t) {}},
    {"griddepcontrol.", [](Operands, std::size_t) {}},
};

Instruction decode(const char* text) {
  for (const Instruction& instruction : arithmetic_instructions()) {
    if (std::string_view(text).starts_with(instruction.start)) return instruction;
  }
  for (Instruction instruction : instructions) {
    if (!std::string_view(text).starts_with(instruction.start)) continue;
    const char* vector = std::strstr(text, ".v");
    instruction.words = vector != nullptr ? vector[2] - '0' : 1;
    return instruction;
  }
  fail("the emulator lacks the instruction \"%s\": add it to ptx.cpp or arithmetic.cpp", text);
}

}  // namespace

void execute(const char* instruction, const std::uint64_t* operands) {
  static std::unordered_map<const char*, Instruction> decoded;
  Instruction& known = decoded[instruction];
  if (known.run == nullptr) known = decode(instruction);
  known.run(operands, known.words);
}

void retire_cluster() {
  bool in_flight = false;
  for (const auto& [place, barrier] : mbarriers) in_flight |= !barrier.copies.empty();
  for (unsigned i = 0; i < cluster_size * block_size.x; ++i) in_flight |= !thread_copies[i].empty();
  if (in_flight) fail("a block ended with a copy in flight");
  mbarriers.clear();
}

}  // namespace emulator
