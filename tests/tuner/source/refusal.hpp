#pragma once

#include <gtest/gtest.h>

#include "tuner/core/error.hpp"

namespace vectune {

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::bad_input);
    return error.what();
  }
  return "it was accepted";
}

}  // namespace vectune
