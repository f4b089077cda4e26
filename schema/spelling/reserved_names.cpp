#include "spelling/reserved_names.hpp"

#include <string_view>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "types/named_type.hpp"

namespace ecsd {
namespace {

Result<void> check_namespace(std::string_view name) {
    for (const std::string_view reserved : {"ecsd.", "ecsd_types."}) {
        if (equal_ignoring_case(name.substr(0, reserved.size()), reserved)) {
            return failure(ErrorCode::invalid_argument,
                           "{} is in a namespace that is kept for ecsd's own types; choose another",
                           name);
        }
    }
    return {};
}

}  // namespace

Result<void> check_unreserved(const Component& component) {
    ECSD_TRY(check_namespace(component.name));
    for (const NamedType& type : named_types(component)) {
        ECSD_TRY(check_namespace(type.name));
    }
    return {};
}

}  // namespace ecsd
