#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/model/model_reply.hpp"
#include "support/model/model_request.hpp"

namespace ecsd::model {

inline constexpr ErrorCode no_fault = ErrorCode::unknown;

/// Refuses the request, by throwing `Exception`, unless `holds`.
void require(bool holds, ErrorCode code = ErrorCode::invalid_argument);

/// From a list that has an entry for each target, or one for all.
template <class T>
T entry_for(const std::vector<T>& list, std::size_t index) {
    return list.at(list.size() == 1 ? 0 : index);
}

/// Drops a collection's oldest elements, so that at most `count` are left.
void keep_newest(Bytes& elements, const Component& component, std::uint64_t count);

/// A request's column, and what it does to a row.
class Write {
public:
    /// The component must outlive it.
    Write(const Component& component, Column column);

    /// Checks lengths, and turns a client's bytes into those that are stored.
    void fit(std::size_t count, std::span<const Entity> planned);
    /// The same, for a column that has one element for each target, or one for all.
    void fit_elements(std::size_t count, std::span<const Entity> planned);

    const Component& component() const { return *component_; }
    std::uint32_t id() const { return column_.component.id; }
    bool is_field() const { return !column_.field.empty(); }
    bool is_uniform() const { return column_.uniform || component_->kind == ComponentKind::tag; }
    bool is_same_for_all() const { return is_uniform() && column_.capacities.size() <= 1; }
    /// What it writes of a struct.
    const Field& field() const { return field_; }

    // These need it to have been fitted.
    std::span<const std::uint8_t> value(std::size_t index) const;
    bool overflows(std::size_t index) const;
    void apply(Row& row, std::size_t index) const;
    /// Gives a row's array ring its length, and drops what a ring of either kind cannot hold.
    void bound_ring(Row& row, std::size_t index) const;

private:
    void check_capacities(std::size_t count) const;
    void fit_variable(std::size_t count, std::span<const Entity> planned);

    const Component* component_;
    Column column_;
    Field field_;
};

}  // namespace ecsd::model
