#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "expressions/expression.hpp"
#include "expressions/scope.hpp"
#include "expressions/syntax/passage.hpp"
#include "expressions/typing/blanks.hpp"

namespace ecsd::expressions {

/// From text to a typed tree. An error gives the place at which the text went wrong.
Result<Expression> compile(const Passage& passage, const Scope& scope);

/// Compiles, and keeps what it learns. For a text that it has seen, with the same catalog and
/// parameters of the same forms, it only fills in their values and looks up entities' names.
class Compiler {
public:
    /// Past either of these it forgets all.
    static constexpr std::size_t max_kept = 1024;
    static constexpr std::size_t max_kept_bytes = 4 * mebibyte;

    /// Every call must have the same limit on nesting.
    Result<Expression> compile(const Passage& passage, const Scope& scope);

    /// How many texts it has had to parse.
    std::uint64_t parsed() const noexcept { return parsed_; }

private:
    FlatHashMap<std::string, Form> forms_;
    std::size_t kept_bytes_ = 0;
    std::uint64_t parsed_ = 0;
    /// Kept for its memory.
    std::string key_;
};

}  // namespace ecsd::expressions
