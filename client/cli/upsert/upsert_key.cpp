#include "cli/upsert/upsert_key.hpp"

#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/import/keys.hpp"
#include "spelling/component_path.hpp"

namespace ecsd::cli {

std::optional<ValueBytes> UpsertKey::given_by(const ImportPlan& plan, std::uint32_t row) const {
    const auto& location = plan.entities[row];
    const auto& block = plan.blocks[location.block];
    const auto column = block.column_of(*component);
    if (!column) {
        return std::nullopt;
    }
    const auto& values = block.columns[*column];
    const bool is_given = !all_zeros(ruled_part(*rule, values.given_in(location.row)));
    const auto key = ruled_part(*rule, values.row(location.row));
    if (!is_given || key.empty() || (rule->field.type == FieldType::handle && all_zeros(key))) {
        return std::nullopt;
    }
    return key;
}

std::string_view UpsertKey::field_path() const {
    return component->layout ? std::string_view(rule->path).substr(component->name.size() + 1) : "";
}

Result<UpsertKey> find_key(const Catalog& catalog, std::string_view text) {
    const auto named = split_component_path(catalog, text);
    ECSD_TRY(named);
    const auto& [component, path] = *named;
    std::string wanted = component->name;
    if (component->layout && !path.empty()) {
        const auto field = follow_path(*component, path);
        ECSD_TRY(field);
        wanted += '.' + field->name;
    } else if (!path.empty() && !equal_ignoring_case(path, component->element.name)) {
        wanted += '.' + std::string(path);
    }
    std::vector<UpsertKey> found;
    std::vector<std::string_view> known;
    for (const ComponentId id : catalog.ruled()) {
        for (const Rule& rule : catalog.rules(id).fields) {
            if (!rule.is_unique) {
                continue;
            }
            known.emplace_back(rule.path);
            if (id == component->id && (path.empty() || rule.path == wanted)) {
                found.push_back({component, &rule});
            }
        }
    }
    if (found.size() == 1) {
        return found.front();
    }
    return failure(ErrorCode::invalid_argument,
                   "{} is not one field or text that has ecsd_unique ({})", printable(wanted),
                   known.empty() ? "the world has none" : "those that have: " + name_list(known));
}

}  // namespace ecsd::cli
