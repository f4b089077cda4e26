#include "notation/json_operand.hpp"

#include "base/failure.hpp"
#include "json/json_parser.hpp"

namespace ecsd::cli {

Result<JsonTape> parse_json_operand(std::string_view text, std::string_view subject) {
    auto tape = parse_json(text);
    if (tape) {
        return tape;
    }
    // Text of several lines has come from a file, so no shell has taken quotes out of it.
    const bool lost_quotes = text.find_first_of("\"\n") == std::string_view::npos;
    return failure(ErrorCode::invalid_argument, "{}: {}{}", subject, tape.error().message,
                   lost_quotes ? R"(. Quote it for the shell, as in '{"x":1}' or '["a"]')" : "");
}

Result<JsonTape> parse_field_operand(std::string_view text, const Field& field,
                                     std::string_view subject) {
    if (field.type == FieldType::structure || field.length != 0 || text.starts_with('"') ||
        text == "null") {
        return parse_json_operand(text, subject);
    }
    return literal_string(text);
}

}  // namespace ecsd::cli
