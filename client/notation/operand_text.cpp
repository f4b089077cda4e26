#include "notation/operand_text.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "json/number_text.hpp"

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

Result<std::vector<std::string_view>> component_names(std::span<const std::string> lists) {
    std::vector<std::string_view> all;
    for (const auto& list : lists) {
        const auto names = split(list, ", ");
        if (names.empty()) {
            return failure(ErrorCode::invalid_argument, "{} names no component", in_quotes(list));
        }
        all.insert(all.end(), names.begin(), names.end());
    }
    return all;
}

Result<std::vector<ComponentKey>> component_keys(std::span<const std::string> lists) {
    const auto names = component_names(lists);
    ECSD_TRY(names);
    return std::vector<ComponentKey>(names->begin(), names->end());
}

}  // namespace ecsd::cli
