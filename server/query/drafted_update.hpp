#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <ecsd/small_list.hpp>

#include "query/execution/absence.hpp"
#include "query/execution/batch.hpp"
#include "query/execution/exact_results.hpp"
#include "query/execution/revision.hpp"
#include "query/execution/values.hpp"

namespace ecsd::query {

/// An update that is worked out on copies before any of it is stored. So what it reads through a
/// handle is as it was before, and a target that meets an absent value is left as it is.
class DraftedUpdate {
public:
    /// Stores values in live entities that have the component.
    using Store = std::function<void(std::span<const Entity>, const world::Values&)>;

    /// The targets must be live and have the `components_needed`. They may repeat. A `per_target`
    /// must have a value for each. With `finds_causes` it notes why each was passed over.
    DraftedUpdate(const Setting& setting, Nodes assignments, std::span<const Entity> targets,
                  bool finds_causes = false);

    /// The places of the targets that met an absent value, in ascending order.
    std::span<const std::uint32_t> passed_over() const noexcept { return passed_over_; }
    std::span<const Absence> causes() const noexcept { return causes_; }

    /// Stores the targets' own values that have changed. Then it adds to other entities, in the
    /// order of the targets' slots.
    void store(const Store& store);

    /// After `store`: the first, if there was one.
    const std::optional<CutResult>& cut_result() const noexcept { return cut_result_; }

private:
    /// What one target adds to another entity, or takes from it.
    struct Transfer {
        std::uint32_t source_slot;
        std::uint32_t place;
        std::uint32_t assignment;
        Entity target;
        /// Where its numbers start in `amounts_`.
        std::size_t amount;
    };

    Revision& revision_for(std::vector<Revision>& revisions, const Node& field, bool may_repeat);
    void draft(Batch batch, std::span<const Entity> entities);
    /// Each unmarks the rows that meet an absent value.
    void assign(Nodes assignment, const Batch& batch, Marks& good);
    void note_cut_results(const Values& values, const Node& field, const Batch& batch);
    void note_transfers(std::uint32_t assignment, const Batch& batch, Marks& good);
    Values value_or_unmark(Nodes tree, const Batch& batch, Marks& good);
    void transfer(const Transfer& transfer, std::vector<std::byte>& cell);

    Setting setting_;
    SmallList<Nodes, 4> assignments_;
    bool finds_causes_;
    std::vector<Revision> own_;
    std::vector<Revision> others_;
    std::vector<Transfer> transfers_;
    std::vector<Bits> amounts_;
    std::vector<std::uint32_t> passed_over_;
    std::vector<Absence> causes_;
    /// By row of the batch at hand.
    std::vector<Absence> batch_causes_;
    /// With their rows in the batch at hand, which may yet be passed over.
    std::vector<std::pair<std::uint32_t, CutResult>> batch_cuts_;
    std::optional<CutResult> cut_result_;
};

}  // namespace ecsd::query
