#pragma once

// A database for other programs. Each record is a trial, or with `DumpScope::winners`, a winner.

#include <iosfwd>

#include "db/store.hpp"

namespace vectune {

void write_csv(const Store& store, DumpScope scope, std::ostream& out);

/// The T4 results format of Kernel Tuner and KTT, version 1.0.0.
void write_t4(const Store& store, DumpScope scope, std::ostream& out);

}  // namespace vectune
