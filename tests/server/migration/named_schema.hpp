#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// A model of schemas and values that knows names and no layouts. It is written from
// docs/reference/migration-rules.md, and uses nothing of the product.
namespace ecsd::test::named {

/// A value of any type.
struct Node {
    /// Also the length of an array ring.
    double number = 0;
    /// A string, or the name of an enum's value.
    std::string text;
    std::map<std::string, Node> fields;
    std::vector<Node> items;
    /// Only a table's strings, structs and vectors can be.
    bool is_absent = false;
};

struct Member {
    std::string name;
    /// A number type, `string`, or the name of an enum or a struct.
    std::string type;
    /// Of a fixed array.
    std::size_t length = 0;
    bool is_vector = false;
    std::string was;
    /// None or one.
    std::vector<Node> init;
};

struct Declared {
    enum class Kind : unsigned char { structure, table, collection };

    std::string name;
    Kind kind = Kind::structure;
    std::vector<Member> members;
    std::string collection;
    std::size_t capacity = 0;
    bool sparse = false;
    std::string was;
};

/// An entity's or a template's values, by component.
using Holdings = std::map<std::string, Node>;

struct Schema {
    /// Each one's values, from 0.
    std::map<std::string, std::vector<std::string>> enums;
    /// Structs come first, and follow those that they hold.
    std::vector<Declared> components;
    /// What the template `Recipe` gives.
    Holdings recipe;

    const Declared* find(std::string_view name) const;
    /// What a component of the schema before has become, or null if it is gone.
    const Declared* successor_of(std::string_view name) const;

    std::string fbs() const;
    std::string json(const Declared& component, const Node& value) const;
    /// All that a client knows of a component, through every type that it holds.
    std::string layout(const Declared& component) const;

    void forget_hints();

private:
    std::string json(const Member& member, const Node& value) const;
    std::string fbs(const Declared& component) const;
};

/// The nearest that a number type can hold.
double fitted(double number, std::string_view type);

/// Turns values of one schema into those of the next.
struct Converter {
    Node component(const Declared& from, const Declared& to, const Node& value);

    const Schema& before;
    const Schema& after;
    bool has_lost = false;

private:
    Node member(const Member& from, const Member& to, const Node& value);
    Node element(const std::string& from, const std::string& to, const Node& value);
    Node initial(const Member& member, bool is_in_table) const;
    bool is_zero(const std::string& type, const Node& value) const;
};

}  // namespace ecsd::test::named
