#pragma once

#include <set>
#include <span>
#include <string_view>

#include "debugger/printer.hpp"
#include "records/operation.hpp"
#include "types/catalog.hpp"

namespace ecsd::debugger {

/// Prints operations as they were asked for, with no world at hand: in JSON a line for each entity,
/// and as text a few lines however many there are. They must have passed `check_operation`.
class CommandPrinter {
public:
    /// `now` is the world time of their record. With `components` or `entities`, all that is not
    /// about those is left out.
    CommandPrinter(Printer& printer, const Catalog& catalog, world::WorldTime now,
                   const std::set<ComponentId>* components = nullptr,
                   const std::set<Entity>* entities = nullptr)
        : printer_(printer),
          catalog_(catalog),
          now_(now),
          components_(components),
          entities_(entities) {}

    void print(const records::Spawn& spawn) const;
    void print(const records::Set& set) const;
    void print(const records::Remove& remove) const;
    void print(const records::Despawn& despawn) const;
    void print(const records::Rename& rename) const;
    void print(const records::Edit& operation) const;
    void print(const records::Retime& retime) const;
    void print(const records::Revive& revive) const;
    void print(const records::Update& update) const;
    void print(const records::UpdateMatches& update) const;

private:
    struct Lines;

    bool shows(ComponentId id) const { return components_ == nullptr || components_->contains(id); }
    void print_values(std::string_view kind, records::Entities entities,
                      std::span<const world::Values> values, records::Causes causes = {}) const;
    void print_lines(const Lines& lines) const;

    Printer& printer_;
    const Catalog& catalog_;
    world::WorldTime now_;
    const std::set<ComponentId>* components_;
    const std::set<Entity>* entities_;
};

}  // namespace ecsd::debugger
