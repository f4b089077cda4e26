#include "records/shares.hpp"

#include <algorithm>
#include <variant>

#include "base/overloaded.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::records {

void Shares::add(ComponentId component, std::uint64_t bytes) {
    if (list_.empty() || list_.back().component != component) {
        list_.push_back({component, 0});
    }
    list_.back().bytes += bytes;
    total_ += bytes;
}

void Shares::divide(std::span<const ComponentId> components, std::uint64_t bytes) {
    for (const auto component : components) {
        add(component, bytes / components.size());
    }
}

// Each has its own data, and an equal part of the rest.
void Shares::divide(std::span<const world::Values> values, std::uint64_t bytes) {
    for (const auto& part : values) {
        bytes -= std::min<std::uint64_t>(bytes, part.data.size());
    }
    for (const auto& part : values) {
        add(part.component, part.data.size() + bytes / values.size());
    }
}

void Shares::add(const Operation& operation, std::uint64_t bytes) {
    if (bytes == 0) {
        return;
    }
    const auto total = total_ + bytes;
    const auto update = [&](const Assignments& assignments) {
        divide(query::components_written(assignments.trees), bytes);
    };
    std::visit(Overloaded{[&](const Spawn& spawn) { divide(spawn.values, bytes); },
                          [&](const Set& set) { divide(set.values, bytes); },
                          [&](const Remove& remove) { divide(remove.components, bytes); },
                          [&](const Edit& edit) { add(edit.edit.elements.component, bytes); },
                          [&](const Update& listed) { update(listed.assignments); },
                          [&](const UpdateMatches& matches) { update(matches.assignments); },
                          [](const Define&) {}, [](const Redefine&) {}, [](const Despawn&) {},
                          [](const Rename&) {}, [](const Retime&) {}, [](const Revive&) {}},
               operation);
    total_ = std::max(total_, total);
}

}  // namespace ecsd::records
