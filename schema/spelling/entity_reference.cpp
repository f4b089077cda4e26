#include "spelling/entity_reference.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "spelling/entity_name.hpp"

namespace ecsd {

Result<EntityReference> parse_reference(std::string_view text) {
    if (!looks_like_handle(text)) {
        if (const auto checked = check_entity_name(text); !checked) {
            return Error{ErrorCode::invalid_argument, checked.error().message};
        }
        return EntityReference{.name = text};
    }
    const auto handle = parse_entity(text);
    if (!handle || is_pending(*handle)) {
        return failure(ErrorCode::invalid_argument, "{} is out of range for a handle",
                       in_quotes(text));
    }
    return EntityReference{.handle = *handle};
}

}  // namespace ecsd
