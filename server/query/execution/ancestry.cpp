#include "query/execution/ancestry.hpp"

#include <cstdint>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "base/raw_bytes.hpp"
#include "query/planner/needs.hpp"

namespace ecsd::query {
namespace {

class Ancestry {
public:
    Ancestry(const Setting& setting, const Node& field)
        : world_(setting.world), work_(setting.work), field_(field) {}

    /// Whether `parent` is the root, which must be live, or is under it.
    bool leads_to(Entity parent, Entity root) {
        if (root != root_) {
            root_ = root;
            known_ = {};
        }
        bool leads = false;
        path_.clear();
        for (; world_.entities().contains(parent); parent = parent_of(parent)) {
            if (parent == root) {
                leads = true;
                break;
            }
            // One that is on the path counts as false for now, which ends a circle.
            if (const auto [known, is_new] = known_.try_emplace(parent.slot, false); !is_new) {
                leads = *known;
                break;
            }
            path_.push_back(parent.slot);
            work_.spend(far_look_cost);
        }
        for (const auto slot : path_) {
            *known_.find(slot) = leads;
        }
        return leads;
    }

private:
    Entity parent_of(Entity entity) const {
        const std::byte* cell = world_.cell(entity.slot, field_.component);
        return cell != nullptr ? load<Entity>(cell + field_.offset) : Entity{};
    }

    const world::World& world_;
    world::Budget& work_;
    const Node& field_;
    Entity root_;
    FlatHashMap<std::uint32_t, bool> known_;
    std::vector<std::uint32_t> path_;
};

}  // namespace

Values under(const Setting& setting, const Node& node, const Values& roots, const Batch& batch) {
    auto& ancestry = setting.memo_for<Ancestry>(node, setting, node);
    Cells cells;
    find_cells(setting.world, batch, node.component, cells);
    Values marks = Values::make(Lane::truth, batch.count);
    for (std::size_t i = 0; i < batch.count; ++i) {
        const Entity root =
            roots.has(i) ? expressions::handle_from(roots.at<std::int64_t>(i)) : Entity{};
        const bool is_under = cells[i] != nullptr && setting.world.entities().contains(root) &&
                              ancestry.leads_to(load<Entity>(cells[i] + node.offset), root);
        marks.own_marks()[i] = is_under ? 1 : 0;
    }
    return marks;
}

}  // namespace ecsd::query
