#include "entity_template.hpp"

#include <utility>

#include "failure.hpp"
#include "name_match.hpp"
#include "named_type.hpp"
#include "template_values.hpp"
#include "wording.hpp"

namespace ecsd::cli {

Result<EntityTemplate> find_template(const Catalog& catalog, std::string_view name) {
    const auto* recipe = catalog.try_find(name);
    if (recipe == nullptr) {
        std::vector<std::string_view> known;
        for (const auto* other : catalog.all()) {
            if (other->recipe) {
                known.emplace_back(brief_name(*other));
            }
        }
        return failure(ErrorCode::unknown_component, "there is no template {}.{}", in_quotes(name),
                       suggestion(without_namespace(name), known));
    }
    if (!recipe->recipe) {
        return failure(ErrorCode::invalid_argument, "{} is {}, not a template", recipe->name,
                       kind_phrase(recipe->kind));
    }
    auto values = template_values(catalog, *recipe);
    ECSD_TRY(values);
    return EntityTemplate{recipe, *std::move(values)};
}

}  // namespace ecsd::cli
