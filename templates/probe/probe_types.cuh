#pragma once

#include "operation.cuh"

// What the tuner and its checking kernels pass to each other.

using Word = unsigned long long;

// A binary floating-point format, or with no fraction bits, an integer.
struct Format {
  int bytes;
  int fraction_bits;
  bool is_unsigned;
};

// How inputs are made: random bits, of which some are kept and some set.
struct Data {
  Word keep;
  Word set;
  bool telescoping;  // Instead: whole numbers whose sum is small, and exact in any order.
};

// A formula's node. Operands and results are kept in slots.
struct Instruction {
  Operation operation;
  unsigned char to;
  unsigned char from[3];  // An input has its number in the first.
  unsigned char arity;
  double number;  // Of a constant or a scalar.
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
  bool exact_zeros;  // The sign of a zero is known.
  bool any_order;    // The inputs are added, in an order that is not known.
};

// Elements before and after each array that no kernel may touch.
constexpr long long guard_elements = 1024;

struct ProbeArray {
  void* start;
  long long elements;
  bool read;  // With neither, it is a workspace.
  bool written;
  Format format;
  Data data;
  // For a user's kernel: how far off a result may be, and a reference's results if it has one.
  double tolerance;
  const void* expected;
};

// One check.
struct Probe {
  ProbeArray arrays[most_arrays + 1];
  int count;
  unsigned char in[most_arrays];  // The array behind each of the kernel's pointers.
  unsigned char out[most_arrays];
  long long n;
  Program program;
};

enum class Fault : long long { wrong_result, unwritten, guard_overwritten, input_changed };

// What a check found. It starts as zeros.
struct Tally {
  Word digest;  // Of all arrays and guards.
  // The complement of `(index + guard_elements) * 4 + fault`, so that the greatest is the first.
  Word finding;
  double squared_errors;
  double squared_results;
  Word worst_error;  // The bits of a double, which order as its value does.
};

// The same for one output of a user's kernel.
struct OwnTally {
  Word finding;  // Of all arrays, in the first tally.
  Word finite;
  double squares;  // Of the finite results.
  Word due;        // The elements of an updated array that should have changed,
  Word stuck;      // and those of them that have not.
};
