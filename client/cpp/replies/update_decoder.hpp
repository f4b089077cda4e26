#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <ecsd/watch.hpp>

#include "cpp/connection/frame_memory.hpp"
#include "cpp/replies/output_decoder.hpp"

namespace ecsd::detail {

/// What a watch asked for, against which its updates are checked.
struct WatchPlan {
    /// For a typed watch: the components as its types were first checked against them. The first
    /// `required` are in every row.
    std::optional<std::vector<PlannedColumn>> typed;
    std::size_t required = 0;
    bool names = false;
    bool ttls = false;
    bool last_values = false;
    bool is_ordered = false;
};

/// Puts a watch's updates on one connection together from their frames. It trusts nothing that it
/// is given, and does no I/O.
class UpdateDecoder {
public:
    struct Source {
        std::uint64_t epoch = 0;
        /// The world may go back to before a component was defined.
        bool is_replay = false;
        std::uint64_t max_bytes = 0;
    };

    /// A whole update, or why the watch has ended.
    using Arrival = Result<RawWatchUpdate>;

    UpdateDecoder(WatchPlan plan, bool resumes) : plan_(std::move(plan)), needs_reset_(!resumes) {}

    /// Takes the next frame, which is verified and holds a `wire::WatchUpdate`. An error means that
    /// it breaks the protocol.
    Result<std::optional<Arrival>> add(SharedFrame frame, const Source& source);

private:
    using Descriptions = std::map<ComponentId, Component>;

    Result<void> begin_frame(const wire::WatchUpdate& table, const Source& source);
    Result<void> add_descriptions(const wire::WatchUpdate& table, OutputDecoder& decoder);
    /// Finds each of a typed watch's components among the descriptions, with its layout unchanged.
    Result<void> bind(bool may_be_undefined);
    Result<void> add_part(const wire::WatchPart& table, OutputDecoder& decoder,
                          const std::shared_ptr<const SharedFrame>& frame);
    Result<void> add_ranking(const wire::WatchUpdate& table);
    Result<PlannedCommand> plan_columns(const wire::Rows& rows) const;
    Result<void> arrange(RawWatchUpdate::Part& part) const;

    WatchPlan plan_;
    bool needs_reset_;
    /// Replaced, not changed, since updates share it.
    std::shared_ptr<const Descriptions> described_ = std::make_shared<Descriptions>();
    /// For each of `plan_.typed`, unless the descriptions have changed since.
    std::optional<std::vector<std::optional<ComponentId>>> bound_;
    std::shared_ptr<const std::vector<Entity>> ranking_;
    std::optional<RawWatchUpdate> update_;
    std::uint64_t held_bytes_ = 0;
};

}  // namespace ecsd::detail
