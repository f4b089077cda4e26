#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include <ecsd/result.hpp>

#include "json_tape.hpp"
#include "protocol_limits.hpp"

namespace ecsd {

/// One record's text, with the white space inside it.
inline constexpr std::size_t max_json_record_bytes = 16 * mebibyte;
/// Arrays and objects inside one another. The deepest entity needs 66.
inline constexpr std::size_t max_json_depth = 128;

/// Parses text that holds exactly one value.
Result<JsonTape> parse_json(std::string_view text);

/// Reads a stream of records in constant memory. They may follow one another, on one line each or
/// spread over many, or be the elements of an array.
class JsonRecords {
public:
    /// Gives the next part of the text, which must last until the next call. Empty is the end.
    using Source = std::function<Result<std::string_view>()>;
    /// The value lasts until the call returns.
    using Visitor = std::function<Result<void>(JsonValue)>;

    explicit JsonRecords(Source source) : source_(std::move(source)) {}

    /// Stops at the first error, whether of the text, the source or the visitor.
    Result<void> read(const Visitor& visitor);

    /// After an error in the text: the line, from 1, on which the record at fault starts.
    std::uint64_t line() const { return line_; }

private:
    Source source_;
    std::uint64_t line_ = 1;
};

}  // namespace ecsd
