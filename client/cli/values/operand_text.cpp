#include "operand_text.hpp"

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

}  // namespace ecsd::cli
