#pragma once

#include "operation.cuh"
#include "subscript.cuh"

// What the tuner and its checking kernels pass to each other.

using Word = unsigned long long;

// A binary floating-point format, or with no fraction bits, an integer.
struct Format {
  int bytes;
  int fraction_bits;
  bool is_unsigned = false;
  bool is_bool = false;
};

// How inputs are made: random bits, of which some are kept and some set.
struct Data {
  Word keep;
  Word set;
  bool telescoping;  // Instead: whole numbers whose sum is small, and exact in any order.
};

// What a user asks an array to hold, in place of such inputs.
struct Pattern {
  enum class Kind { none, constant, iota, permutation, range };

  Kind kind;
  Word low;  // A constant's bits. The ends of a range of floats are the bits of doubles.
  Word high;
};

// A formula's node. Operands and results are kept in slots.
struct Instruction {
  Operation operation;
  unsigned char to;
  unsigned char from[3];  // An input has its number in the first, and so has `rotate_half`.
  unsigned char arity;
  double number;  // Of a constant or a scalar, or a group's columns.
};

constexpr int most_instructions = 144;
constexpr int most_slots = 32;
constexpr int most_arrays = 8;

struct Program {
  enum class Shape { elementwise, planar_rows, interleaved_rows, total };

  Instruction code[most_instructions];
  int length;
  int inputs;
  int outputs;
  unsigned char result[most_arrays];  // The slot of each output.
  Shape shape;
  Format working;  // What each operation rounds to.
  bool fast_math;
  bool exact_zeros;         // The sign of a zero is known.
  bool any_order;           // The inputs are added, in an order that is not known.
  bool has_loose_division;  // It may be a product with the reciprocal.
};

// Elements before and after each array that no kernel may touch.
constexpr long long guard_elements = 1024;

struct ProbeArray {
  void* start;
  long long elements;
  bool read;  // With neither, it is a workspace.
  bool written;
  unsigned char number;  // Among its op's arrays. It seeds the random data.
  bool has_second_poison;
  Format format;
  Data data;
  Subscript subscript;

  // The rest is for a user's kernel.
  Pattern pattern;
  const void* source;    // A file's data, in place of either.
  const void* expected;  // A file's or a reference's results, in place of the formula's.
  double tolerance;
  double floor;      // Of the tolerance, or 0 to take it from the right results.
  long long unused;  // Elements of a workspace that only other configs use. They are guards too.
};

// One check, or as many of its arrays as a launch can take.
struct Probe {
  ProbeArray arrays[most_arrays + 1];
  int count;
  unsigned char in[most_arrays];  // The array behind each of the kernel's pointers.
  unsigned char out[most_arrays];
  long long n;
  Program program;

  // For a check by rows.
  long long cols;  // With one axis, all n.
  long long
      hard_run;  // If it is not 0, the inputs' data is of another kind after so many elements.
};

enum class Fault : long long { wrong_result, unwritten, guard_overwritten, input_changed };

// What a check found. It starts as zeros.
struct Tally {
  Word digest;   // Of all arrays and guards.
  Word bounded;  // In a check by rows, the results that could be found wrong.
  // The complement of `(index + guard_elements) * 4 + fault`, so that the greatest is the first.
  Word finding;
  double squared_errors;
  double squared_results;
  Word worst_error;  // The bits of a double, which order as its value does.
};

// How one array of a user's kernel is judged.
struct Task {
  int slot = 0;      // Of its result in the program.
  double floor = 0;  // See floor.cuh.
  double change_floor = 0;
  double most_missed = 1e300;  // An element that is not updated is wrong if it misses by more.
  long long shown = -1;        // The element whose values the tally gets.
};

// How many right results, and changes, have each exponent of a double. So the first bin counts the
// zeros, and the last those that are not finite.
constexpr int binades = 2048;
struct Gauge {
  Word sizes[binades];
  Word changes[binades];
  Word varied;  // Results that differ from the first.
};

// What a check found in one array of a user's kernel.
struct OwnTally {
  Word finding;
  Word doubtful;  // Results that equal the poison.
  // Of an updated array's results that are close but not equal: how many are as they were, and
  // how many are not. Then the worst error of either, as a share of the result, in a double's bits.
  Word stuck;
  Word off;
  Word missed;
  Word noise;
  // Of the element that is shown.
  Word got;
  Word right;
  bool is_unchanged;
};
