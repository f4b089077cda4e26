#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/column.hpp>
#include <ecsd/small_list.hpp>
#include <ecsd/target.hpp>

#include "component_cache.hpp"
#include "request_frame.hpp"

// The parts that commands are made of, resolved and checked. Each adds its size to a `Cost`, and
// can then write any run of its rows, so that a command can be cut to fit frames. They view the
// caller's arguments.

namespace ecsd::detail {

template <class Table>
using Offset = flatbuffers::Offset<Table>;

using Resolver = std::function<Result<SharedComponent>(const ComponentKey&)>;

/// Rows `first` to `first + count` of a command.
struct Run {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// A command's rows, and an upper bound on their encoded bytes.
struct Cost {
    /// Covers any one table with its vtable, the lengths of its vectors, and padding.
    static constexpr std::size_t table_bytes = 96;

    std::size_t rows = 0;
    /// Each row is an entity. Not so where a filter picks the entities, and there are no rows.
    bool counts_entities = false;
    /// Cut only what is over the server's limit, and not what is merely large.
    bool cut_reluctantly = false;
    /// The command and its action are a table each.
    std::size_t fixed_bytes = 2 * table_bytes;
    std::size_t row_bytes = 0;
    /// What each row takes beyond that. Empty if all rows are alike.
    std::vector<std::size_t> extra_bytes;

    /// The longest run from `first` whose rows take no more than `bytes`.
    Run run_within(std::size_t first, std::size_t bytes) const;
    std::size_t bytes_of(Run run) const;
    std::size_t widest_row_bytes() const;
};

/// Empty text is left out.
Offset<flatbuffers::String> write_text(std::string_view text, RequestFrameBuilder& frame);

void add_cost(const Names& names, Cost& cost);
Offset<wire::Strings> write(const Names& names, Run run, RequestFrameBuilder& frame);

class ComponentList {
public:
    static Result<ComponentList> of(std::span<const ComponentKey> keys, const Resolver& resolve,
                                    Cost& cost);

    std::span<const SharedComponent> components() const { return components_; }

    Offset<flatbuffers::Vector<const wire::ComponentRef*>> write(RequestFrameBuilder& frame) const;

private:
    SmallList<SharedComponent, 4> components_;
};

class FilterPart {
public:
    static Result<FilterPart> of(const Filter& filter, const Resolver& resolve, Cost& cost);

    Offset<wire::Filter> write(RequestFrameBuilder& frame) const;

private:
    ComponentList with_;
    ComponentList without_;
    std::string_view where_;
};

struct SelectionPart {
    static Result<SelectionPart> of(const Selection& selection, const Resolver& resolve,
                                    Cost& cost);

    Offset<wire::Selection> write(RequestFrameBuilder& frame) const;

    ComponentList required;
    ComponentList optional;
    bool others = false;
    bool names = false;
};

class TargetPart {
public:
    /// The targets become the cost's rows, so this part comes first.
    static Result<TargetPart> of(const Target& target, const Resolver& resolve, Cost& cost);

    wire::Target type() const;
    Offset<void> write(Run run, RequestFrameBuilder& frame) const;

private:
    /// In the order of `wire::Target`.
    std::variant<std::span<const Entity>, const Names*, SpawnRange, FilterPart> entities_;
};

class ColumnsPart {
public:
    static Result<ColumnsPart> of(const Columns& columns, const Resolver& resolve, Cost& cost);

    Offset<flatbuffers::Vector<Offset<wire::Column>>> write(Run run,
                                                            RequestFrameBuilder& frame) const;

private:
    struct Resolved {
        const ColumnData* data;
        wire::ComponentRef component;
        std::size_t value_bytes;
    };

    SmallList<Resolved, 4> columns_;
};

}  // namespace ecsd::detail
