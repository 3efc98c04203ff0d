#include <cstring>

#include "tests/emulated/emulator.hpp"

namespace emulator {
namespace {

struct Region {
  std::uint64_t start;
  std::size_t bytes;
  Access allowed;
};

// A region starts in the middle of its slot, so that a stray access still lands in the arena.
constexpr std::size_t slot_bytes = 64 << 20;
constexpr int shared_region = global_regions;
alignas(256) char arena[global_regions + most_blocks_in_cluster][slot_bytes];
Region regions[global_regions + most_blocks_in_cluster];

std::size_t slot_of(std::uint64_t address) {
  return (address - reinterpret_cast<std::uint64_t>(arena)) / slot_bytes;
}

void check_plain_access(std::uint64_t address, std::size_t bytes, Access access) {
  const std::size_t slot = slot_of(address);
  if (slot >= std::size(arena)) return;  // A local variable.
  checked(slot >= shared_region ? Space::shared : Space::global, address, bytes, bytes, access);
}

}  // namespace

char* shared_memory = arena[shared_region] + slot_bytes / 2;

char* shared_memory_of(unsigned rank) { return arena[shared_region + rank] + slot_bytes / 2; }

char* allocate(int region, std::size_t offset, std::size_t bytes, Access allowed) {
  if (offset + bytes > slot_bytes / 2) fail("the emulator has no room for %zu bytes", bytes);
  char* start = arena[region] + slot_bytes / 2 + offset;
  regions[region] = {reinterpret_cast<std::uint64_t>(start), bytes, allowed};
  std::memset(start, 0x7b, bytes);  // A huge number in every dtype.
  return start;
}

void allocate_shared(unsigned rank, std::size_t bytes) {
  allocate(shared_region + static_cast<int>(rank), 0, bytes, Access::write);
}

char* checked(Space space, std::uint64_t address, std::size_t bytes, std::size_t alignment,
              Access access) {
  const std::size_t slot = slot_of(address);
  if (slot >= std::size(arena) || (space == Space::shared) != (slot >= shared_region)) {
    fail("out of bounds: an address far from any array");
  }
  const Region& region = regions[slot];
  const std::size_t offset = address - region.start;
  const char* name = space == Space::shared ? "shared memory" : "an array";
  if (offset > region.bytes || bytes > region.bytes - offset) {
    fail("out of bounds: %zu bytes at %td in %s of %zu", bytes, static_cast<std::ptrdiff_t>(offset),
         name, region.bytes);
  }
  if (address % alignment != 0) fail("misaligned: %zu bytes at %zu in %s", bytes, offset, name);
  if (access > region.allowed) fail("a write to an input, at %zu", offset);
  return arena[slot] + (address - reinterpret_cast<std::uint64_t>(arena[slot]));
}

// With -fsanitize=kernel-address, g++ calls these before each access in C++, and links no runtime.
// ASan's own would miss an access just before an array that starts inside a word.
#define ACCESS_HOOKS(bytes)                                              \
  extern "C" void __asan_load##bytes##_noabort(std::uint64_t address) {  \
    check_plain_access(address, bytes, Access::read);                    \
  }                                                                      \
  extern "C" void __asan_store##bytes##_noabort(std::uint64_t address) { \
    check_plain_access(address, bytes, Access::write);                   \
  }
ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

extern "C" void __asan_loadN_noabort(std::uint64_t address, std::size_t bytes) {
  check_plain_access(address, bytes, Access::read);
}
extern "C" void __asan_storeN_noabort(std::uint64_t address, std::size_t bytes) {
  check_plain_access(address, bytes, Access::write);
}
extern "C" void __asan_handle_no_return() {}
extern "C" void __asan_before_dynamic_init(const char*) {}
extern "C" void __asan_after_dynamic_init() {}

}  // namespace emulator
