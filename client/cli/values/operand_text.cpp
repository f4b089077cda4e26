#include "operand_text.hpp"

#include <algorithm>

#include "failure.hpp"
#include "number_text.hpp"
#include "text.hpp"

namespace ecsd::cli {

Result<std::int64_t> parse_integer(std::string_view subject, std::string_view text,
                                   std::int64_t least, std::int64_t most) {
    std::int64_t number = 0;
    const auto fault = read_number(FieldType::int64, text, reinterpret_cast<std::byte*>(&number));
    if (fault != NumberFault::none || number < least || number > most) {
        return failure(ErrorCode::invalid_argument,
                       "{} must be a whole number from {} to {}, not {}", subject, least, most,
                       in_quotes(text));
    }
    return number;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        const auto part = text.substr(0, text.find_first_of(separators));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        if (!part.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

}  // namespace ecsd::cli
