#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <ecsd/search.hpp>

#include "debugger/survey.hpp"
#include "expressions/scope.hpp"
#include "query/filter.hpp"

namespace ecsd::debugger {

/// The query of `find`, put to a world that moves through history.
///
/// No entity has a component that is still to be defined. A name in quotes means its holder of the
/// moment, and while it has none no handle equals it. Components, fields and enum values are looked
/// up again after each migration, and nothing matches while one of them is unknown.
class Query {
public:
    /// What a survey must be asked about: the entity, and all text that may be a name.
    static std::vector<std::string> entities_in(const Search& search);

    /// All three must outlive it.
    Query(const Search& search, const Survey& survey, const world::World& world)
        : search_(search), survey_(survey), world_(world) {}

    /// Checks what the user typed. Call it before all else.
    Result<void> prepare();

    /// Sweeps the whole world, at the start and after a migration. Matches come in the order of
    /// their handles, each once.
    std::vector<Entity> all_matches(world::WorldTime now);

    /// After any other request in a world where nothing matched. `touched` may repeat or be stale,
    /// and only these and entities that refer to a name that has changed hands are tested.
    /// A condition that reads other entities, or the time, sweeps the whole world again.
    std::vector<Entity> new_matches(std::span<const Entity> touched, world::WorldTime now);

private:
    /// A handle in a struct or, with `is_in_elements`, in each element of a collection.
    struct HandleField {
        ComponentId component;
        std::uint32_t offset;
        bool is_in_elements;
    };

    Result<query::Expression> parse(const Catalog& catalog,
                                    const expressions::EntityByName& entity_by_name) const;
    void build_filter();
    std::vector<Entity> sweep() const;
    void note_references(Entity entity);
    void test(std::span<const Entity> entities, std::vector<Entity>& matches) const;
    std::vector<Entity> matches_of_the_one_entity() const;
    /// Returns the entities for which a comparison with a name may have changed.
    std::vector<Entity> catch_up();

    const Search& search_;
    const Survey& survey_;
    const world::World& world_;

    /// The world's since the last migration, and what is still to be defined.
    Catalog catalog_;
    std::optional<query::Filter> filter_;
    world::WorldTime now_{};
    bool must_sweep_ = false;
    bool reads_time_ = false;
    std::size_t id_bound_ = 0;

    /// The names in `--where`, and who has each now.
    std::map<std::string, Entity, std::less<>> holders_;
    /// The fields that may be compared with one of them.
    std::vector<HandleField> handle_fields_;
    /// For each entity that ever has one of the names, those whose field has held its handle.
    std::map<Entity, std::set<Entity>> referrers_;
};

}  // namespace ecsd::debugger
