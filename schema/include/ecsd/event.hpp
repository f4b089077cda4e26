#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>

// What a search of history finds. An event owns all that it holds, so it can be kept.

namespace ecsd::events {

/// docs/reference/debugger.md says what each means.
enum class Kind : std::uint8_t {
    remark = 0,
    start = 1,
    mark = 2,
    define = 3,
    redefine = 4,
    undefine = 5,
    spawn = 6,
    despawn = 7,
    add = 8,
    set = 9,
    remove = 10,
    convert = 11,
    rename = 12,
    set_ttl = 13,
    push = 14,
    pop = 15,
    trim = 16,
    insert = 17,
    set_at = 18,
    erase_at = 19,
    erase_value = 20,
    update = 21,
    sample = 22,
    sampled_write = 23,
    value = 24,
    match = 25,
    already = 26,
    unmark = 27,
    revive = 28,
};

/// The enumerator's name.
std::string_view to_string(Kind kind);

/// Whether it is an edit of a collection.
constexpr bool is_edit(Kind kind) {
    return Kind::push <= kind && kind <= Kind::erase_value;
}

/// Who made a request.
struct Origin {
    /// The name that the client claimed.
    std::string client;
    Id id{};
    std::string address{};
    std::uint64_t connection = 0;
    std::string note{};
    /// The name of its token, which the server checked. Empty if it needed none.
    std::string token{};
};

/// Where in history events belong. Only a request and a mark have an origin.
struct Heading {
    Sequence sequence{};
    std::optional<std::chrono::sys_time<std::chrono::microseconds>> time{};
    std::optional<Origin> origin{};
};

/// One entity's component, or one field of it, in the layout of its time.
struct Value {
    std::shared_ptr<const Component> component;
    /// If it is one field: that field, with its path as its name.
    std::optional<Field> field{};
    /// Nothing for a tag, a struct, UTF-8, a collection's elements from the oldest, or a
    /// FlatBuffer.
    std::vector<std::byte> bytes{};
    /// The length of an array ring, or 0 for its default.
    std::uint32_t capacity = 0;
};

/// What a command wrote to one component, or one field, of all its entities.
struct Values {
    std::shared_ptr<const Component> component;
    std::optional<Field> field{};
    /// `data` is one value for all entities.
    bool is_uniform = false;
    std::vector<std::byte> data{};
    /// For values that differ in size, unless uniform: where each starts, and where the last ends.
    std::vector<std::uint32_t> offsets{};
    /// For an array ring: one length for each entity, one for all, or none.
    std::vector<std::uint32_t> capacities{};

    // `row` is an index into the command's entities.
    std::span<const std::byte> bytes(std::size_t row) const;
    std::uint32_t capacity(std::size_t row) const;
    Value operator[](std::size_t row) const;
};

/// Words for a person, such as that part of the range is pruned. Its wording may change.
struct Remark {
    std::string text;
};

/// For a `mark` or an `unmark`.
struct Mark {
    std::string label;
    bool kept = false;
};

/// For a `redefine`, `component` is the new definition.
struct Definition {
    Component component;
    /// Its name before, if that was another.
    std::string was{};
    /// Phrases for a person.
    std::vector<std::string> changes{};
};

/// The filter of an update, of which the journal keeps no entities.
struct UpdateFilter {
    std::vector<std::string> with{};
    std::vector<std::string> without{};
    /// Empty if there was none.
    std::string where{};
    std::uint64_t count = 0;
};

/// What a request did to its entities, as `journal` lists it.
struct Command {
    std::vector<Entity> entities{};
    /// In a cascade: the entity that each one pointed at.
    std::vector<Entity> cascade_from{};
    bool expired = false;
    /// What a `spawn` or `set` wrote, or the elements that an edit was given.
    std::vector<Values> values{};
    /// What a `remove` removed, the collection of an edit, or what a withheld update wrote.
    std::vector<std::string> components{};
    /// For a `rename`: one for each entity. An empty one takes the name away.
    std::vector<std::string> names{};
    /// One for each entity, or one for all. For `set_ttl`: microseconds, or -1. For `push`: `keep`,
    /// or -1. For `pop`: the count. For `trim`: the length. For the other edits: the index.
    std::vector<std::int64_t> numbers{};
    /// For a `pop`.
    bool newest = false;
    /// For a `revive`: the handle that each entity had before a restore brought it back.
    std::vector<Entity> was{};

    // For an `update`. They are all empty if the token may not see its formula.
    std::string assignments{};
    Parameters params{};
    std::optional<UpdateFilter> filter{};

    /// The one of `numbers` that belongs to an entity, or 0 if there are none.
    std::int64_t number(std::size_t row) const {
        return numbers.empty() ? 0 : numbers[numbers.size() > 1 ? row : 0];
    }
};

/// What became of one entity, as `history`, `diff` and `find` show it.
struct Change {
    Entity entity{};
    /// Its name after the change, if it has one.
    std::string name{};
    /// In a cascade: the entity that it pointed at.
    Entity cascade_from{};
    bool expired = false;
    /// The full name of the one component that this is about, and the path of the one field.
    /// Without a component, a `spawn`, `despawn`, `value` or `match` has all of the entity's.
    std::string component{};
    std::string field{};
    /// What is absent has no value here. For an edit they are the elements that were removed, and
    /// those that were added.
    std::vector<Value> before{};
    std::vector<Value> after{};
    /// For a `remove`: a migration took the component out of the world.
    bool undefined = false;
    /// For a `rename`.
    std::string old_name{};
    /// The time that was left to live. For `set_ttl` also that before.
    std::optional<std::chrono::microseconds> ttl{};
    std::optional<std::chrono::microseconds> old_ttl{};
    /// For an edit: where the removed elements were, where the added ones are, and the new length.
    std::uint32_t removed_at = 0;
    std::uint32_t added_at = 0;
    std::uint32_t length = 0;
    /// For `match` and `already`: how many entities matched.
    std::uint64_t count = 0;
    /// For a `revive`: its handle before a restore brought it back.
    Entity was{};
};

struct Event {
    /// A `start` and a `sampled_write` have none.
    using Detail = std::variant<std::monostate, Remark, Mark, Definition, Command, Change>;

    Kind kind = Kind::remark;
    /// The events of one request share it. Remarks and the events of a diff have none.
    std::shared_ptr<const Heading> heading{};
    Detail detail{};
    /// In a feed, with the last event under each heading: where to resume after it.
    std::optional<WorldPosition> position{};

    // Each is null if the detail is another.
    const Remark* remark() const { return std::get_if<Remark>(&detail); }
    const Mark* mark() const { return std::get_if<Mark>(&detail); }
    const Definition* definition() const { return std::get_if<Definition>(&detail); }
    const Command* command() const { return std::get_if<Command>(&detail); }
    const Change* change() const { return std::get_if<Change>(&detail); }
};

}  // namespace ecsd::events
