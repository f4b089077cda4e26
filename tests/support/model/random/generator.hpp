#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <ecsd/recipe.hpp>

#include "support/model/random/choices.hpp"

namespace ecsd::model {

/// Makes the commands of one request, in order.
class Generator : private Choices {
public:
    Generator(Choices choices, bool growing) : Choices(std::move(choices)), growing_(growing) {}

    bool has_components() const { return !components.empty(); }

    /// The first four of `sample_components()`, which so have fixed ids, and some others.
    Define first_define();
    Define define_templates();
    Spawn spawn(std::uint32_t count);
    Command other();

private:
    Handles handles(bool skip);
    Handles stretch();
    Target list_target(bool skip);
    Target target(bool skip);
    /// A filter counts as one.
    static std::size_t size_of(const Target& target);

    std::vector<Column> columns(std::size_t count, bool must_be_uniform);
    Names new_names(std::size_t count);
    Selection selection(std::size_t most_required);
    Numbers numbers(std::size_t count, const std::function<std::int64_t()>& draw);
    Numbers ttls(std::size_t count);

    Describe describe();
    Set set(bool skip);
    Update update(bool skip);
    Rename rename(bool skip);
    Despawn despawn(bool skip);
    Query query();
    Command expectation();
    /// Mostly what its target holds, and otherwise what another entity does.
    Expect expected_values(const Row& row);

    // In generator_definitions.cpp.
    Define define();
    /// Notes a definition, unless its name is known, and says whether it was new.
    bool introduce(Component component);
    Refs templates() const;
    TemplateMember member(std::uint32_t id);

    // In generator_rules.cpp.
    Command about_rules(std::uint32_t id);
    Filter served_filter(std::uint32_t id);
    Migrate change_of_rules(std::uint32_t id);
    Field with_other_rules(Field field);
    /// Mostly entities that the component points at.
    Handles pointed_at(std::uint32_t id);

    // In generator_edits.cpp.
    std::optional<Ref> any_collection();
    Command edit(Ref which);
    /// Mostly entities that have the collection, and something in it.
    Target holders(Ref which, bool skip);
    Push push(Ref which);
    EraseValue erase_value(Ref which, const Target& whom, bool skip);
    std::int64_t any_index();
    ElementRange range(Ref which);

    bool growing_;
    std::uint32_t spawned_ = 0;
};

}  // namespace ecsd::model
