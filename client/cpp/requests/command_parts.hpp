#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/column.hpp>
#include <ecsd/parameter.hpp>
#include <ecsd/small_list.hpp>
#include <ecsd/target.hpp>

#include "base/raw_bytes.hpp"
#include "cpp/layouts/component_cache.hpp"
#include "cpp/requests/request_frame.hpp"

// The parts that commands are made of, resolved and checked. Each adds its size to a `Cost`, and
// can then write any run of its rows, so that a command can be cut to fit frames. They view the
// caller's arguments.

namespace ecsd::detail {

template <class Table>
using Offset = flatbuffers::Offset<Table>;

/// Finds the server's description of a component, and checks the key against it.
struct Resolver {
    Result<SharedComponent> operator()(const ComponentKey& key) const {
        return cache.resolve(key, fetch);
    }

    /// Also refuses any other kind.
    Result<SharedComponent> operator()(const ComponentKey& key, ComponentKind kind) const;

    ComponentCache& cache;
    ComponentCache::Fetch fetch;
};

wire::ComponentRef reference_to(const Component& component);

/// On the wire, -1 is no limit.
std::int64_t limit_of(std::optional<std::uint64_t> limit);

/// Rows `first` to `first + count` of a command.
struct Run {
    std::size_t first = 0;
    std::size_t count = 0;

    std::size_t end() const { return first + count; }
};

struct CommandParameter {
    const Parameter* given;
    /// It has a value for each row, so a piece takes only those of its own.
    bool is_per_row = false;
};

/// A command's rows, an upper bound on their encoded bytes, and the parameters of its parts.
struct Cost {
    /// Covers any one table with its vtable, the lengths of its vectors, and padding.
    static constexpr std::size_t table_bytes = 128;

    std::size_t rows = 0;
    /// Each row is an entity. Not so where a filter picks the entities, and there are no rows.
    bool counts_entities = false;
    /// Cut only what is over the server's limit, and not what is merely large.
    bool cut_reluctantly = false;
    /// Its pieces only carry on an earlier one, and have no results of their own.
    bool continues = false;
    /// The command and its action are a table each.
    std::size_t fixed_bytes = 2 * table_bytes;
    std::size_t row_bytes = 0;
    /// What each row takes beyond that. Empty if all rows are alike.
    std::vector<std::size_t> extra_bytes;
    /// Rows that must be the last of their piece, in ascending order.
    std::vector<std::size_t> last_rows;
    /// Why all of the rows must go in one piece. Empty if they need not.
    std::string why_whole;
    SmallList<CommandParameter, 4> parameters;

    /// The longest run from `first` whose rows take no more than `bytes`.
    Run run_within(std::size_t first, std::size_t bytes) const;
    std::size_t bytes_of(Run run) const;
    std::size_t widest_row_bytes() const;
};

/// Empty text is left out.
Offset<flatbuffers::String> write_text(std::string_view text, RequestFrameBuilder& frame);

/// The boundaries of values that lie end to end, given `size_of(row)`.
template <class SizeOf>
Offset<flatbuffers::Vector<std::uint32_t>> write_offsets(Run run, RequestFrameBuilder& frame,
                                                         const SizeOf& size_of) {
    std::byte* data = nullptr;
    std::uint32_t end = 0;
    const auto offsets = frame.frame().add_vector(run.count + 1, sizeof end, sizeof end, data);
    store(data, end);
    for (std::size_t i = 0; i < run.count; ++i) {
        end += static_cast<std::uint32_t>(size_of(run.first + i));
        store(data + (i + 1) * sizeof end, end);
    }
    return offsets;
}

void add_cost(const Names& names, Cost& cost);
/// Refuses them unless there is one for each of the cost's rows.
Result<void> add_cost_of_names(const Names& names, Cost& cost);
Offset<wire::Strings> write(const Names& names, Run run, RequestFrameBuilder& frame);

class ComponentList {
public:
    Result<void> add(std::span<const ComponentKey> keys, const Resolver& resolve, Cost& cost);
    std::span<const SharedComponent> components() const { return components_; }

    Offset<flatbuffers::Vector<const wire::ComponentRef*>> write(RequestFrameBuilder& frame) const;

private:
    SmallList<SharedComponent, 4> components_;
};

class FilterPart {
public:
    static Result<FilterPart> of(const Filter& filter, const Resolver& resolve, Cost& cost);

    Offset<wire::Filter> write(RequestFrameBuilder& frame) const;

    bool only_requires() const { return without_.components().empty() && where_.empty(); }

private:
    ComponentList with_;
    ComponentList without_;
    std::string_view where_;
};

struct RangesPart {
    static Result<RangesPart> of(std::span<const ElementRange> ranges, const Resolver& resolve,
                                 Cost& cost);

    Offset<flatbuffers::Vector<Offset<wire::ElementRange>>> write(RequestFrameBuilder& frame) const;

    std::span<const ElementRange> ranges;
    ComponentList collections;
};

struct SelectionPart {
    static Result<SelectionPart> of(const Selection& selection, const Resolver& resolve,
                                    Cost& cost);

    Offset<wire::Selection> write(RequestFrameBuilder& frame) const;

    ComponentList required;
    ComponentList optional;
    RangesPart ranges;
    /// Null for a count.
    const Selection* selection = nullptr;
};

class TargetPart {
public:
    /// The targets become the cost's rows, so this part comes first.
    static Result<TargetPart> of(const Target& target, const Resolver& resolve, Cost& cost);

    wire::Target type() const;
    Offset<void> write(Run run, RequestFrameBuilder& frame) const;

    /// An upper bound on the bytes of a run of this one row, or of a filter.
    std::size_t bytes_of_one(std::size_t row) const;
    /// Whether writing to its entities could change which they are.
    bool depends_on_content() const;

private:
    std::size_t fixed_bytes_ = 0;
    /// In the order of `wire::Target`.
    std::variant<std::span<const Entity>, const Names*, SpawnRange, FilterPart> entities_;
};

/// A number for all rows, or one for each.
class NumbersPart {
public:
    /// `what` is a plural, for errors.
    static Result<NumbersPart> of(const NumberList& list, std::string_view what, Cost& cost);

    template <class T>
    Offset<flatbuffers::Vector<T>> write(Run run, RequestFrameBuilder& frame) const {
        const auto all = std::span(list_->values);
        const auto numbers = list_->uniform ? all : all.subspan(run.first, run.count);
        std::byte* data = nullptr;
        const auto vector = frame.frame().add_vector(numbers.size(), sizeof(T), sizeof(T), data);
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            store(data + i * sizeof(T), static_cast<T>(numbers[i]));
        }
        return vector;
    }

private:
    const NumberList* list_ = nullptr;
};

}  // namespace ecsd::detail
