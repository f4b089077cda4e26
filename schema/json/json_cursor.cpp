#include "json/json_cursor.hpp"

#include <cctype>

#include "base/byte_order_mark.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {

bool JsonCursor::find_record() {
    static constexpr std::string_view blanks = " \t\r\n";
    if (!held_.empty()) {
        return true;
    }
    for (start_record(); !at_end(); start_record()) {
        if (blanks.find(*at_) != std::string_view::npos) {
            advance();
            continue;
        }
        if (*at_ != byte_order_mark.front()) {
            return true;
        }
        for (const char expected : byte_order_mark) {
            if (at_end() || *at_ != expected) {
                error_ = error_.value_or(
                    failure(ErrorCode::invalid_argument, "invalid JSON: expected '{{' or '['"));
                return false;
            }
            advance();
        }
    }
    return false;
}

Result<void> JsonCursor::check_record_size() const {
    if (offset() - record_start_ > record_limit_bytes_) {
        return failure(ErrorCode::invalid_argument,
                       "one JSON record is larger than the limit of {}",
                       byte_size(record_limit_bytes_));
    }
    return {};
}

void JsonCursor::hold_word() {
    static constexpr std::string_view longest = "infinity";
    while (held_.size() <= longest.size() && !at_end() &&
           std::isalpha(static_cast<unsigned char>(*at_)) != 0) {
        held_ += *at_;
        advance();
    }
    if (const auto word = lower_case(held_); word == "nan" || word == "inf" || word == longest) {
        // The space ends the number, whatever follows.
        word_ = std::exchange(held_, "0 ");
    }
}

bool JsonCursor::refill() {
    if (ended_) {
        return false;
    }
    const auto fits = check_record_size();
    const auto block = fits ? source_() : fits.error();
    if (!block) {
        error_ = block.error();
    }
    ended_ = !block || block->empty();
    if (!ended_) {
        at_ = block->data();
        end_ = at_ + block->size();
        end_offset_ += block->size();
    }
    return !ended_;
}

}  // namespace ecsd
