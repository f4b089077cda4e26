#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <ecsd/column.hpp>
#include <ecsd/small_list.hpp>

#include "cpp/requests/command_parts.hpp"

namespace ecsd::detail {

/// What a command's columns hold for each entity.
enum class Holds : std::uint8_t { whole_value, elements, one_element };

/// A column whose bytes have been checked against its component and its command's rows.
struct CheckedColumn {
    static Result<CheckedColumn> of(const Column& column, Holds holds, const Resolver& resolve,
                                    Cost& cost);

    Bytes value(std::size_t row) const;

    const ColumnData* data = nullptr;
    SharedComponent component;
    /// Absent where values differ in size.
    std::optional<std::size_t> value_bytes{};
    std::optional<NumbersPart> capacities{};
};

/// The columns of a command, which is the last of its parts to add its cost.
///
/// A row that no frame can hold is *cut*: its collections are written empty, it ends its piece, and
/// their elements must follow as pushes.
class ColumnsPart {
public:
    /// Elements that were left out.
    struct Rest {
        const Component* component;
        Bytes elements;
    };

    /// `room` is what a frame has for one command.
    static Result<ColumnsPart> of(std::span<const Column> columns, Holds holds,
                                  const Resolver& resolve, std::size_t room, Cost& cost);

    Offset<wire::Column> write(std::size_t index, Run run, RequestFrameBuilder& frame) const;
    Offset<flatbuffers::Vector<Offset<wire::Column>>> write(Run run,
                                                            RequestFrameBuilder& frame) const;

    bool has_cuts() const { return cuts_uniform_ || !cut_rows_.empty(); }
    std::vector<Rest> rest_of(std::size_t row) const;

    /// Whether a `Set` could skip a live entity because of one of them.
    bool can_be_unable() const;

private:
    void add_cost(Cost& cost);
    bool is_cut(const CheckedColumn& column, std::size_t row) const;
    /// What the row's own piece carries.
    Bytes sent(const CheckedColumn& column, std::size_t row) const;
    flatbuffers::uoffset_t write_values(const CheckedColumn& column, Run run,
                                        RequestFrameBuilder& frame) const;

    SmallList<CheckedColumn, 4> columns_;
    std::size_t room_ = 0;
    /// In ascending order.
    std::vector<std::size_t> cut_rows_;
    bool cuts_uniform_ = false;
};

}  // namespace ecsd::detail
