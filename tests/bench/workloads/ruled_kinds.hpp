#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/parameter.hpp>

namespace bench {

/// What a value is made from: a random number, and an entity that the number picks.
struct Draw {
    std::uint64_t number;
    ecsd::Entity owner;
};

/// A component that is measured with a rule and without it.
struct RuledKind {
    std::string name;
    /// The attributes that make the rule, and the component with the attributes that it is given.
    ecsd::Attributes rule;
    std::function<ecsd::Component(const ecsd::Attributes&)> component;
    /// Numbers are drawn below this.
    std::uint64_t range;
    std::function<std::string(const Draw&)> bytes;
    /// A test that finds the holders of the value `$v`, and that parameter.
    std::string where;
    std::function<ecsd::Parameter(const Draw&)> parameter;
    /// An update that gives each entity the value of its next number, if there is one.
    std::string increment{};
};

RuledKind integer_index();
RuledKind integer_key();
RuledKind email_key();
RuledKind least_value();
RuledKind parent_relation();
/// On a vector of x, y and z.
RuledKind spatial_floats(const std::string& axes);
RuledKind spatial_doubles(const std::string& axes);

}  // namespace bench
