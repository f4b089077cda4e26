#include "json/json_parser.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <string>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "json/json_cursor.hpp"

namespace ecsd {
namespace {

/// For what other programs write and call JSON. The library stops at its first character.
std::string_view hint_for(const std::string& token, bool is_key) {
    if (token.ends_with('/') || token.ends_with('#')) {
        return "; JSON has no comments, and its keys need double quotes, which flatc writes with "
               "--strict-json";
    }
    if (token.ends_with('\'')) {
        return "; JSON takes double quotes";
    }
    if (is_key) {
        return "; keys need double quotes, which flatc writes with --strict-json";
    }
    return !token.empty() && std::isalpha(static_cast<unsigned char>(token.back())) != 0
               ? "; names and text need double quotes"
               : "";
}

/// The library's reason, without its error number, its own idea of the place, or its echo of the
/// input, which has no bound.
std::string reason_for(const nlohmann::json::exception& error, const std::string& token) {
    static constexpr int number_overflow = 406;
    if (error.id == number_overflow) {
        return fmt::format("the number {} is out of range", in_quotes(token));
    }
    if (token.ends_with('\xFF') || token.ends_with('\xFE')) {
        return "the text is not UTF-8; save it as UTF-8";
    }
    std::string_view reason = error.what();
    const bool is_key = reason.find("object key") != std::string_view::npos;
    if (const auto dash = reason.find(" - "); dash != std::string_view::npos) {
        reason.remove_prefix(dash + 3);
    }
    const auto echo = reason.find("; last read");
    if (echo == std::string_view::npos) {
        return printable(reason);
    }
    static constexpr std::size_t echoed_bytes = 24;
    const auto last_read = token.substr(token.size() - std::min(token.size(), echoed_bytes));
    reason = reason.substr(0, echo);
    return fmt::format("{} near '{}'{}", printable(reason), printable(last_read),
                       reason.starts_with("invalid string") ? "" : hint_for(token, is_key));
}

/// Takes the library's events, and calls the visitor each time the tape holds a whole record.
class TapeWriter {
public:
    /// With `split_arrays`, an outermost array is not a record itself: its elements are.
    TapeWriter(JsonCursor& cursor, JsonTape& tape, const JsonRecords::Visitor& visitor,
               bool split_arrays)
        : cursor_(cursor), tape_(tape), visitor_(visitor), split_arrays_(split_arrays) {}

    /// Parses one outermost value.
    Result<void> parse(bool last) {
        nlohmann::json::sax_parse(JsonCursor::iterator{&cursor_}, JsonCursor::iterator{}, this,
                                  nlohmann::json::input_format_t::json, last);
        if (cursor_.error()) {
            return *cursor_.error();
        }
        return outcome_;
    }

    std::uint64_t record_line() const { return tape_.depth() > 0 ? record_line_ : cursor_.line(); }

    bool null() { return add(JsonKind::null, "null"); }
    bool boolean(bool value) { return add(JsonKind::boolean, value ? "true" : "false"); }
    bool number_unsigned(std::uint64_t value) { return add_integer(value); }
    /// Called only after a minus sign.
    bool number_integer(std::int64_t value) {
        return value == 0 ? add_number("-0") : add_integer(value);
    }
    bool number_float(double /*rounded*/, const std::string& text) { return add_number(text); }
    bool string(const std::string& text) { return add(JsonKind::string, text); }
    bool binary(const nlohmann::json::binary_t& /*bytes*/) {
        broken_invariant("JSON text holds no binary values");
    }

    bool key(const std::string& text) {
        tape_.add_key(text);
        return true;
    }

    bool start_object(std::size_t /*size*/) { return add(JsonKind::object, {}); }
    bool end_object() { return close(); }

    bool start_array(std::size_t /*size*/) {
        if (split_arrays_ && !in_outer_array_ && tape_.depth() == 0) {
            in_outer_array_ = true;
            return true;
        }
        return add(JsonKind::array, {});
    }

    bool end_array() {
        if (tape_.depth() == 0) {
            in_outer_array_ = false;
            return true;
        }
        return close();
    }

    bool parse_error(std::size_t /*offset*/, const std::string& token,
                     const nlohmann::json::exception& error) {
        const auto line =
            cursor_.line() == record_line() ? "" : fmt::format("line {}, ", cursor_.line());
        outcome_ = failure(
            ErrorCode::invalid_argument, "invalid JSON at {}column {}: {}", line, cursor_.column(),
            cursor_.has_word() ? "unexpected " + cursor_.take_word() : reason_for(error, token));
        return false;
    }

private:
    template <class Integer>
    bool add_integer(Integer value) {
        std::array<char, 24> digits{};
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
        return add_number({digits.data(), end});
    }

    bool add_number(std::string_view text) {
        if (!cursor_.has_word()) {
            return add(JsonKind::number, text);
        }
        const auto word = cursor_.take_word();
        // On its own, such a word may as well be text or a name.
        if (tape_.depth() == 0 || (text != "0" && text != "-0")) {
            outcome_ = failure(ErrorCode::invalid_argument,
                               "invalid JSON at column {}: unexpected {}", cursor_.column(), word);
            return false;
        }
        return add(JsonKind::number, text == "0" ? word : "-" + word);
    }

    bool add(JsonKind kind, std::string_view text) {
        if (tape_.depth() == 0) {
            tape_.clear();
            record_line_ = cursor_.line();
        }
        tape_.add(kind, text, cursor_.line());
        if (tape_.depth() > max_json_depth) {
            outcome_ = failure(ErrorCode::invalid_argument,
                               "the JSON nests deeper than the limit of {}", max_json_depth);
            return false;
        }
        return tape_.depth() > 0 || finish_record();
    }

    bool close() {
        tape_.close();
        return tape_.depth() > 0 || finish_record();
    }

    bool finish_record() {
        outcome_ = cursor_.check_record_size();
        if (outcome_) {
            outcome_ = visitor_(tape_.root());
        }
        cursor_.start_record();
        return outcome_.has_value();
    }

    JsonCursor& cursor_;
    JsonTape& tape_;
    const JsonRecords::Visitor& visitor_;
    bool split_arrays_;
    bool in_outer_array_ = false;
    std::uint64_t record_line_ = 1;
    Result<void> outcome_;
};

}  // namespace

Result<JsonTape> parse_json(std::string_view text) {
    const JsonRecords::Source source = [&] { return std::exchange(text, {}); };
    const JsonRecords::Visitor keep = [](JsonValue) { return Result<void>{}; };
    JsonCursor cursor(source, max_json_record_bytes);
    JsonTape tape;
    ECSD_TRY(TapeWriter(cursor, tape, keep, false).parse(true));
    return tape;
}

Result<void> JsonRecords::read(const Visitor& visitor) {
    JsonCursor cursor(source_, record_limit_bytes_);
    JsonTape tape;
    TapeWriter writer(cursor, tape, visitor, true);
    Result<void> outcome;
    while (outcome && cursor.find_record()) {
        outcome = writer.parse(false);
    }
    line_ = writer.record_line();
    return cursor.error() ? *cursor.error() : outcome;
}

}  // namespace ecsd
