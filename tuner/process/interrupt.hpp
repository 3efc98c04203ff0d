#pragma once

namespace vectune {

/// From now on SIGINT and SIGTERM end the program at its next wait, by an exception, so that its
/// children are stopped first.
void catch_interrupts();

void throw_if_interrupted();

}  // namespace vectune
