#include "notation/remote_names.hpp"

#include "base/failure.hpp"

namespace ecsd::cli {

Result<Catalog> catalog_of(const std::vector<Component>& descriptions) {
    Catalog catalog;
    for (const auto& description : descriptions) {
        if (!catalog.adopt(description)) {
            return failure(ErrorCode::malformed, "the server's description of {} is inconsistent",
                           description.name);
        }
    }
    return catalog;
}

Result<Catalog> fetch_catalog(Client& client) {
    const auto descriptions = client.describe();
    ECSD_TRY(descriptions);
    return catalog_of(*descriptions);
}

Result<Target> parse_target(std::string_view text) {
    const auto reference = parse_reference(text);
    ECSD_TRY(reference);
    return reference->name.empty() ? Target(reference->handle) : Target(reference->name);
}

ValueReader::Resolver name_resolver(Client& client, Batch& batch, std::string_view own_name) {
    return [&client, &batch, own_name](const EntityReference& reference) -> Result<Entity> {
        if (reference.name.empty()) {
            return reference.handle;
        }
        if (reference.name == own_name) {
            return pending_entity(0);
        }
        const auto rows = client.get_raw(reference.name, {});
        ECSD_TRY(rows);
        const Entity entity = rows->chunks.at(0).entities.front();
        batch.expect(entity);
        return entity;
    };
}

}  // namespace ecsd::cli
