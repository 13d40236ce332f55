// Runs part of a test in a fresh process, whose exit is part of what is tested.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace sheaf::testing {

// The program may use EXPECT and ASSERT. One that hangs is stopped. `errors` matches its standard error stream.
template <class Program, class Matcher>
void expect_success_in_child(Program program, const Matcher& errors) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    alarm(60);
    program();
    const ::testing::TestResult& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), errors);
}

}  // namespace sheaf::testing
