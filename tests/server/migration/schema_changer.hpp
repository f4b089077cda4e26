#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/migration/named_schema.hpp"
#include "support/random.hpp"

namespace ecsd::test::named {

/// A schema after some changes, with the hints that lead to it.
struct Changed {
    Schema schema;
    /// The components that a migration must be given. The others can follow.
    std::set<std::string> edited;
    std::vector<std::string> undefined;
    /// What sorts of change it has.
    std::set<std::string> sorts;
};

/// Makes random values, and random changes that the rules allow.
class SchemaChanger {
public:
    explicit SchemaChanger(Random& random) : random_(random) {}

    static Schema first_schema();

    Node value(const Schema& schema, const Declared& component);
    /// Leaves the template's values to the caller.
    Changed change(const Schema& schema);

private:
    Node value(const Schema& schema, const Member& member);
    Member new_member(const Schema& schema, const Declared& owner);

    // Each returns the sort of change that it made, or nothing.
    std::string change_enum(std::vector<std::string>& values);
    std::string change_component(Changed& changed, Declared& component);
    std::string change_members(const Schema& schema, Declared& component);
    std::string change_member(Declared& component, Member& member);
    std::string change_collection(Declared& component);

    Random& random_;
    int next_name_ = 100;
};

}  // namespace ecsd::test::named
