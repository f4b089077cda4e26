#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "json_parser.hpp"

namespace ecsd {

/// Hands a source's bytes to the JSON library one by one, and knows where in the text they lie.
///
/// The library buffers each token whole, so the cursor ends the text early, with an error, when a
/// record outgrows its limit.
class JsonCursor {
public:
    /// An input iterator. One made without a cursor is the end.
    struct iterator {
        using iterator_category = std::input_iterator_tag;
        using value_type = char;
        using difference_type = std::ptrdiff_t;
        using pointer = const char*;
        using reference = char;

        char operator*() const { return *cursor->at_; }
        iterator& operator++() {
            cursor->advance();
            return *this;
        }
        bool operator==(const iterator& /*end*/) const { return cursor->at_end(); }

        JsonCursor* cursor = nullptr;
    };

    JsonCursor(const JsonRecords::Source& source, std::size_t record_limit_bytes)
        : source_(source), record_limit_bytes_(record_limit_bytes) {}

    /// Passes over white space and byte order marks. False at the end of the text.
    bool find_record();

    /// Counts a record's bytes from here.
    void start_record() { record_start_ = offset(); }
    Result<void> check_record_size() const;

    /// Why the text ended early.
    const std::optional<Error>& error() const { return error_; }

    /// The place of the last byte that was read, from 1. A line break belongs to the line it ends.
    std::uint64_t line() const { return offset() == line_start_ && line_ > 1 ? line_ - 1 : line_; }
    std::uint64_t column() const {
        return offset() - (offset() == line_start_ ? previous_line_start_ : line_start_);
    }

private:
    bool at_end() { return at_ == end_ && !refill(); }
    bool refill();

    void advance() {
        if (*at_++ == '\n') {
            ++line_;
            previous_line_start_ = line_start_;
            line_start_ = offset();
        }
    }

    std::uint64_t offset() const { return end_offset_ - static_cast<std::uint64_t>(end_ - at_); }

    const JsonRecords::Source& source_;
    std::size_t record_limit_bytes_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    bool ended_ = false;
    std::optional<Error> error_;
    std::uint64_t end_offset_ = 0;
    std::uint64_t record_start_ = 0;
    std::uint64_t line_ = 1;
    std::uint64_t line_start_ = 0;
    std::uint64_t previous_line_start_ = 0;
};

}  // namespace ecsd
