#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

namespace ecsd::model {

using Bytes = std::vector<std::uint8_t>;

/// One entity's components, by id. A tag's bytes are empty.
using Values = std::map<std::uint32_t, Bytes>;

using EntitiesByName = std::map<std::string, Entity>;

/// The meaning of a `where` expression. It shares no code with the server's parser.
struct Where {
    enum class Kind : std::uint8_t { has, constant, fields, text, contains, all, any, negation };
    enum class Relation : std::uint8_t { equal, not_equal, less, at_most, greater, at_least };

    struct Leaf {
        std::uint32_t component = 0;
        Field field;
        /// It stands for the number of elements, and `field` is one of them.
        bool is_length = false;
    };

    Kind kind = Kind::all;
    Leaf left;
    Leaf right;
    Relation relation = Relation::equal;
    /// The constant is the entity with this name, if there is a name, and else the number.
    std::string name;
    long double number = 0;
    Bytes text;
    /// That of `contains` tests one element, as if that were the component's whole value.
    std::vector<Where> children;
};

/// A handle as the number that `Where` compares.
long double number_of(Entity entity);

/// Whether every entity that it names exists.
bool names_resolve(const Where& where, const EntitiesByName& names);

bool holds(const Where& where, const Values& values, const EntitiesByName& names);

}  // namespace ecsd::model
