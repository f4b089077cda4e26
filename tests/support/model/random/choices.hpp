#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/model/model_world.hpp"
#include "support/random.hpp"

namespace ecsd::model {

/// Random parts for the commands of one request. A few of them are wrong on purpose.
class Choices {
public:
    /// It chooses only among the components whose ids are below `id_bound`.
    Choices(test::Random& source, const World& start, std::uint32_t spawns,
            std::size_t id_bound = SIZE_MAX)
        : random(source), world(start), components(start.components), planned(spawns) {
        components.resize(std::min(components.size(), id_bound));
    }

    /// True now and then, where a part could be made wrong.
    bool blunder() { return random.one_in(150); }

    /// A live entity, or null if there is none.
    Entity live_entity();
    /// Null, stale or forged. A forged one is never one that a server would issue soon.
    Entity bad_entity();
    /// From a small stock of names that resemble each other.
    std::string any_name();
    std::string used_name();
    std::string any_text();
    std::string new_parameter_name() { return 'p' + std::to_string(parameter_count_++); }

    /// These need at least one component. Only a blunder gives a template.
    std::uint32_t component_id();
    Ref ref();
    Refs refs(std::size_t most);
    Filter filter();
    /// One of `ruled_samples()`, if any is defined.
    std::optional<std::uint32_t> ruled_id();
    /// A live entity, which has the component if one after a random start does.
    Entity owner_of(std::uint32_t id);
    /// What a reference means or, if it is wrong, some other component.
    const Component& component_of(Ref which) const {
        return components[which.id % components.size()];
    }

    /// Whole values, or one field.
    Column column(Ref which, std::size_t count, bool must_be_uniform);
    /// One element of a collection for each entity, or one for all.
    Column element_column(Ref which, std::size_t count, bool must_be_uniform);
    /// A whole value of a text, collection or document.
    Bytes variable_value(const Component& component);
    /// Values of a field, end to end, with dirty padding.
    Bytes values(const Field& field, std::size_t count);

    /// `count` is that of the targets, unless they are a filter's.
    Update update_of(Target target, std::size_t count);
    Terms order();
    Aggregate aggregate();

    test::Random& random;
    /// As it was before the request.
    const World& world;
    /// Those of the world, then those that the request has defined so far.
    std::vector<Component> components;
    /// How many entities the whole request spawns.
    std::uint32_t planned;
    /// Whether a text may have `@ttl`.
    bool reads_ttls = true;

private:
    void fill(const Field& leaf, std::uint8_t* bytes);
    /// Makes a value that is likely to keep the rules of its field. False if it has none.
    bool fill_by_rules(const Field& leaf, std::uint8_t* bytes);
    std::uint64_t new_key();
    void spoil(const Field& field, Bytes& data);
    Bytes any_document();
    std::vector<std::uint32_t> capacities(const Component& component, std::size_t count);

    std::size_t parameter_count_ = 0;
    std::uint64_t last_key_ = 0;
};

}  // namespace ecsd::model
