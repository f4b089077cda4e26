#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model_world.hpp"
#include "random.hpp"

namespace ecsd::model {

/// Random parts for the commands of one request. A few of them are wrong on purpose.
class Choices {
public:
    /// `planned` is how many entities the whole request spawns.
    Choices(test::Random& source, const World& start, std::uint32_t planned)
        : random(source), world(start), components(start.components), planned_(planned) {}

    /// True now and then, where a part could be made wrong.
    bool blunder() { return random.one_in(150); }

    /// A live entity, or null if there is none.
    Entity live_entity();
    /// Null, stale or forged. A forged one is never one that a server would issue soon.
    Entity bad_entity();
    /// From a small stock of names that resemble each other.
    std::string any_name();
    std::string used_name();

    /// These need at least one component.
    Ref ref();
    Refs refs(std::size_t most);
    Column column(std::size_t count, bool must_be_uniform);
    Filter filter();

    test::Random& random;
    /// As it was before the request.
    const World& world;
    /// Those of the world, then those that the request has defined so far.
    std::vector<Component> components;

private:
    void fill(const Field& leaf, std::uint8_t* bytes);

    /// Each of these appends its text.
    Where where(int depth, Where::Kind parent, std::string& text);
    Where comparison(std::string& text);
    std::string constant(Where& where);
    std::string component_name(std::uint32_t id);

    std::uint32_t planned_;
};

}  // namespace ecsd::model
