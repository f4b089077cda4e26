#include "spelling/component_path.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {

Result<ComponentPath> split_component_path(const Catalog& catalog, std::string_view text) {
    if (text.ends_with('.')) {
        return failure(ErrorCode::invalid_argument, "{} needs a name after its last dot",
                       in_quotes(text));
    }
    ComponentPath exact{};
    ComponentPath other_case{};
    const auto longest = std::min(text.size(), max_identifier_bytes);
    for (std::size_t end = 1; end <= longest; ++end) {
        if (end < text.size() && text[end] != '.') {
            continue;
        }
        const auto name = text.substr(0, end);
        if (const auto* component = catalog.try_find(name)) {
            const bool is_exact = name == component->name || name == component->short_name;
            auto& best = is_exact ? exact : other_case;
            best = {component, text.substr(std::min(end + 1, text.size()))};
        }
    }
    if (exact.component != nullptr || other_case.component != nullptr) {
        return exact.component != nullptr ? exact : other_case;
    }

    // Report the part that comes nearest to a component's name, or else the first.
    const auto first = catalog.find(text.substr(0, text.find('.'))).error();
    for (auto end = text.find('.'); end <= longest && !first.message.ends_with('?');) {
        end = text.find('.', end + 1);
        if (auto error = catalog.find(text.substr(0, end)).error(); error.message.ends_with('?')) {
            return error;
        }
    }
    return first;
}

}  // namespace ecsd
