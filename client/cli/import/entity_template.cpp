#include "cli/import/entity_template.hpp"

#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "cli/terminal/wording.hpp"
#include "types/named_type.hpp"
#include "values/template_values.hpp"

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
