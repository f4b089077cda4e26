#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "json/json_parser.hpp"

namespace ecsd {

/// Hands a source's bytes to the JSON library one by one, and knows where in the text they lie.
///
/// The library buffers each token whole, so the cursor ends the text early, with an error, when a
/// record outgrows its limit.
///
/// flatc and Python write `nan` and `-Infinity` with no quotes, which the library refuses. It gets
/// a 0 in the place of such a word, and `take_word` gives the word.
class JsonCursor {
public:
    /// An input iterator. One made without a cursor is the end.
    struct iterator {
        using iterator_category = std::input_iterator_tag;
        using value_type = char;
        using difference_type = std::ptrdiff_t;
        using pointer = const char*;
        using reference = char;

        char operator*() const { return cursor->current(); }
        iterator& operator++() {
            cursor->next();
            return *this;
        }
        bool operator==(const iterator& /*end*/) const { return !cursor->prepare(); }

        JsonCursor* cursor = nullptr;
    };

    JsonCursor(const JsonRecords::Source& source, std::size_t record_limit_bytes)
        : source_(source), record_limit_bytes_(record_limit_bytes) {}

    /// Passes over white space and byte order marks. False at the end of the text.
    bool find_record();

    /// Counts a record's bytes from here.
    void start_record() { record_start_ = offset(); }
    Result<void> check_record_size() const;

    /// The word that the last number stands for, or nothing.
    std::string take_word() { return std::exchange(word_, {}); }
    bool has_word() const { return !word_.empty(); }

    /// Why the text ended early.
    const std::optional<Error>& error() const { return error_; }

    /// The place of the last byte that was read, from 1. A line break belongs to the line it ends.
    std::uint64_t line() const { return offset() == line_start_ && line_ > 1 ? line_ - 1 : line_; }
    std::uint64_t column() const {
        return offset() - held_.size() -
               (offset() == line_start_ ? previous_line_start_ : line_start_);
    }

private:
    enum class Quoting : std::uint8_t { outside, inside, escaped };

    bool at_end() { return at_ == end_ && !refill(); }
    bool refill();

    /// Makes `current` valid. False at the end of the text.
    bool prepare() {
        if (!held_.empty()) {
            return true;
        }
        if (at_end()) {
            return false;
        }
        if (quoting_ == Quoting::outside && *at_ >= 'I' &&
            (*at_ == 'n' || *at_ == 'N' || *at_ == 'i' || *at_ == 'I')) {
            hold_word();
        }
        return true;
    }

    void hold_word();
    char current() const { return held_.empty() ? *at_ : held_.front(); }

    void next() {
        if (!held_.empty()) {
            held_.erase(0, 1);
            return;
        }
        if (quoting_ == Quoting::escaped) {
            quoting_ = Quoting::inside;
        } else if (*at_ == '"') {
            quoting_ = quoting_ == Quoting::inside ? Quoting::outside : Quoting::inside;
        } else if (*at_ == '\\' && quoting_ == Quoting::inside) {
            quoting_ = Quoting::escaped;
        }
        advance();
    }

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
    Quoting quoting_ = Quoting::outside;
    /// What the library gets before the byte at `at_`.
    std::string held_;
    std::string word_;
    std::optional<Error> error_;
    std::uint64_t end_offset_ = 0;
    std::uint64_t record_start_ = 0;
    std::uint64_t line_ = 1;
    std::uint64_t line_start_ = 0;
    std::uint64_t previous_line_start_ = 0;
};

}  // namespace ecsd
