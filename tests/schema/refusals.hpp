#pragma once

#include <string>

#include <ecsd/result.hpp>

#include "support/catch.hpp"

namespace ecsd::test {

/// `code: message`, or `accepted`.
template <class T>
std::string verdict(const Result<T>& result) {
    return result ? "accepted"
                  : std::string(to_string(result.error().code)) + ": " + result.error().message;
}

/// Checks that a result is an error whose `verdict` contains `reason`.
template <class T>
void check_refused(const Result<T>& result, const std::string& reason) {
    CHECK_THAT(verdict(result), contains(reason));
}

}  // namespace ecsd::test
