#include <algorithm>
#include <map>
#include <utility>

#include "change.hpp"
#include "failure.hpp"
#include "survey.hpp"

namespace ecsd::inspect {
namespace {

using commands::Operation;
using Bytes = std::vector<std::byte>;

/// A copy of one entity. The world shows only where a request ends; a copy can be taken through it
/// write by write.
struct Copy {
    std::string name;
    std::map<ComponentId, Bytes> values;
};

/// Follows a few entities through operations, and prints what each does to them.
class Tracker {
public:
    /// `only` may be null, for all components.
    Tracker(Printer& printer, const Catalog& catalog, const Component* only)
        : printer_(printer), catalog_(catalog), only_(only) {}

    void follow(const world::World& world, Entity entity) {
        Copy& copy = copies_[entity];
        if (world.entities().contains(entity)) {
            copy.name = world.names().of(entity.slot);
            Components components;
            read_components(world, entity, components);
            for (const auto [component, bytes, capacity] : components) {
                copy.values[component->id].assign(bytes.begin(), bytes.end());
            }
        }
    }

    Result<void> apply(const Operation& operation) {
        ECSD_TRY(check_components(operation, catalog_));
        for (std::size_t row = 0; row < operation.entities.size(); ++row) {
            if (const auto found = copies_.find(operation.entities[row]); found != copies_.end()) {
                apply(operation, row, found->second);
            }
        }
        return {};
    }

private:
    void apply(const Operation& operation, std::size_t row, Copy& copy) {
        const Entity entity = operation.entities[row];
        ChangePrinter changes(printer_, entity, copy.name);
        switch (operation.kind) {
            case Operation::Kind::define:
                break;
            case Operation::Kind::spawn:
                for (const auto& part : operation.values) {
                    write(copy.values[part.component], part, row);
                }
                changes.spawn(components_of(copy), only_);
                break;
            case Operation::Kind::set:
                for (const auto& part : operation.values) {
                    set(changes, copy, part, row);
                }
                break;
            case Operation::Kind::remove:
                for (const auto id : operation.components) {
                    if (const auto removed = copy.values.extract(id); removed && shows(id)) {
                        const auto before = view(id, removed.mapped());
                        changes.value(&before, nullptr);
                    }
                }
                break;
            case Operation::Kind::despawn:
                changes.despawn(components_of(copy), only_);
                copies_.erase(entity);
                break;
            case Operation::Kind::rename:
                if (const auto old = std::exchange(copy.name, operation.names[row]);
                    only_ == nullptr) {
                    ChangePrinter(printer_, entity, copy.name).rename(old);
                }
                break;
        }
    }

    void set(ChangePrinter& changes, Copy& copy, const world::Values& part, std::size_t row) const {
        const auto [place, is_new] = copy.values.try_emplace(part.component);
        const Bytes old = place->second;
        write(place->second, part, row);
        if (shows(part.component)) {
            const auto before = view(part.component, old);
            const auto after = view(part.component, place->second);
            changes.value(is_new ? nullptr : &before, &after);
        }
    }

    void write(Bytes& value, const world::Values& part, std::size_t row) const {
        value.resize(catalog_[part.component].size());
        std::ranges::copy(part.data.subspan(row * part.stride(), part.size),
                          value.begin() + part.offset);
    }

    bool shows(ComponentId id) const { return only_ == nullptr || only_->id == id; }

    ComponentValue view(ComponentId id, const Bytes& value) const {
        return {&catalog_[id], value};
    }

    Components components_of(const Copy& copy) const {
        Components components;
        for (const auto& [id, value] : copy.values) {
            components.push_back(view(id, value));
        }
        return components;
    }

    Printer& printer_;
    const Catalog& catalog_;
    const Component* only_;
    std::map<Entity, Copy> copies_;
};

}  // namespace

Result<void> run_history(const HistoryOptions& options) {
    const auto opened = Excerpt::open(options.source, options.range);
    ECSD_TRY(opened);
    const Excerpt& excerpt = **opened;
    const Survey survey(excerpt, {options.entity});
    const auto only = options.component ? survey.component(*options.component) : nullptr;
    ECSD_TRY(only);
    warn_if_cut(excerpt, options.entity);
    const auto entities = survey.entities(options.entity);
    ECSD_TRY(entities);

    Printer printer(options.source.json);
    Tracker tracker(printer, survey.catalog(), *only);
    for (const Entity entity : *entities) {
        tracker.follow(excerpt.world(), entity);
    }
    OperationReader operations;
    return printer.finish(excerpt.read([&](const journal::Record& record) -> Result<bool> {
        if (record.kind == journal::RecordKind::change) {
            printer.introduce(heading_of(record));
            ECSD_TRY(operations.for_each(
                record, [&](const Operation& operation) { return tracker.apply(operation); }));
        }
        return printer.is_open();
    }));
}

}  // namespace ecsd::inspect
