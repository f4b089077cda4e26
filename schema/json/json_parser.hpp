#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"
#include "json/json_tape.hpp"

namespace ecsd {

/// One record's text, with the white space inside it: room for the largest collection of numbers.
inline constexpr std::size_t max_json_record_bytes = gibibyte;
/// Arrays and objects inside one another. The deepest entity needs under 200.
inline constexpr std::size_t max_json_depth = 256;

/// Parses text that holds exactly one value.
Result<JsonTape> parse_json(std::string_view text);

/// Reads a stream of records in the memory of the largest. They may follow one another, on one line
/// each or spread over many, or be the elements of an array.
class JsonRecords {
public:
    /// Gives the next part of the text, which must last until the next call. Empty is the end.
    using Source = std::function<Result<std::string_view>()>;
    /// The value lasts until the call returns.
    using Visitor = std::function<Result<void>(JsonValue)>;

    explicit JsonRecords(Source source, std::size_t record_limit_bytes = max_json_record_bytes)
        : source_(std::move(source)), record_limit_bytes_(record_limit_bytes) {}

    /// Stops at the first error, whether of the text, the source or the visitor.
    Result<void> read(const Visitor& visitor);

    /// After an error in the text: the line, from 1, on which the record at fault starts.
    std::uint64_t line() const { return line_; }

private:
    Source source_;
    std::size_t record_limit_bytes_;
    std::uint64_t line_ = 1;
};

}  // namespace ecsd
