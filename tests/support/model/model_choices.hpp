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
    /// `planned` is how many entities the whole request spawns. It chooses only among the
    /// components whose ids are below `id_bound`.
    Choices(test::Random& source, const World& start, std::uint32_t planned,
            std::size_t id_bound = SIZE_MAX)
        : random(source), world(start), components(start.components), planned_(planned) {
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

    /// These need at least one component. Only a blunder gives a template.
    Ref ref();
    Refs refs(std::size_t most);
    Filter filter();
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

    /// With no target.
    Update assignments();

    test::Random& random;
    /// As it was before the request.
    const World& world;
    /// Those of the world, then those that the request has defined so far.
    std::vector<Component> components;

private:
    void fill(const Field& leaf, std::uint8_t* bytes);
    void spoil(const Field& field, Bytes& data);
    std::string any_text();
    Bytes any_document();
    std::vector<std::uint32_t> capacities(const Component& component, std::size_t count);
    /// Not a template's.
    std::uint32_t component_id();

    /// Each of these appends its text.
    Where where(int depth, Where::Kind parent, std::string& text);
    Where comparison(std::string& text);
    Where text_comparison(std::uint32_t id, std::string& text);
    Where element_test(std::uint32_t id, std::string& text);
    /// What a comparison can name in a component or, inside `contains`, in an element.
    std::vector<Where::Leaf> operands(std::uint32_t id) const;
    std::string operand_name(const Where::Leaf& leaf);
    std::string constant(Where& where);
    std::string component_name(std::uint32_t id);

    // In model_choices_formula.cpp.
    /// The fields that an update can name in a component.
    std::vector<Formula> number_fields(std::uint32_t id) const;
    Formula formula(int depth, const std::vector<Formula>& fields);
    /// The same, on the fields that follow its own in their structs, with a slip now and then.
    Formula shifted(Formula original, std::size_t places);
    std::string text_of(const Formula& part, int least_precedence);
    std::string text_of(const Statement& statement);

    std::uint32_t planned_;
    /// The collection whose `contains` is being written.
    std::optional<std::uint32_t> inside_;
};

}  // namespace ecsd::model
