#include "spelling/entity_name.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {

bool looks_like_handle(std::string_view text) {
    static constexpr std::string_view digits = "0123456789";
    const auto v = text.find_first_not_of(digits);
    return v > 0 && v != std::string_view::npos && v + 1 < text.size() &&
           (text[v] == 'v' || text[v] == 'V') &&
           text.find_first_not_of(digits, v + 1) == std::string_view::npos;
}

Result<void> check_entity_name(std::string_view name) {
    if (name.empty()) {
        return failure(ErrorCode::invalid_argument, "an entity's name cannot be empty");
    }
    if (name.size() > max_entity_name_bytes) {
        return failure(ErrorCode::limit_exceeded, "the name {} has {} bytes; the limit is {}",
                       in_quotes(name), name.size(), max_entity_name_bytes);
    }
    if (!is_utf8(name)) {
        return failure(ErrorCode::invalid_argument, "the name {} is not valid UTF-8",
                       in_quotes(name));
    }
    if (looks_like_handle(name)) {
        return failure(ErrorCode::invalid_argument,
                       "{} cannot be a name, because it looks like a handle", in_quotes(name));
    }
    return {};
}

}  // namespace ecsd
