#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/small_list.hpp>

#include "commands/replies/reply_writer.hpp"

namespace ecsd::watch {

/// The frames of one update, which several outboxes may hold.
using UpdateFrames = SmallList<std::shared_ptr<const Frame>, 1>;

/// Builds the frames of one `wire::WatchUpdate`.
class UpdateWriter final : public commands::RowSink {
public:
    /// What the rows that are added next stand for.
    struct Heading {
        wire::WatchEvent event = wire::WatchEvent::Entered;
        bool names = false;
        bool ttls = false;
    };

    /// The frames' memory is charged to `bytes`.
    UpdateWriter(std::uint32_t id, Sequence sequence, std::pmr::memory_resource* memory,
                 world::Budget bytes)
        : id_(id), sequence_(sequence), frame_(memory), bytes_(bytes) {}

    // These two come before any rows.
    void set_reset() noexcept { is_reset_ = true; }
    void describe(const Component& component);

    void begin(Heading heading) noexcept { heading_ = heading; }
    FrameBuilder& prepare(std::size_t bytes) override;
    void add_rows(std::size_t /*count*/, flatbuffers::Offset<wire::Rows> rows) override {
        add_part(rows);
    }
    /// `causes` is a vector of handles, or 0.
    void add_part(flatbuffers::Offset<wire::Rows> rows, flatbuffers::uoffset_t causes = 0);

    /// This comes last.
    void set_ranking(std::span<const Entity> entities);

    bool empty() const noexcept { return frames_.empty() && is_frame_empty() && ranking_ == 0; }

    UpdateFrames finish();

private:
    bool is_frame_empty() const noexcept { return parts_.empty() && descriptions_.empty(); }
    void finish_frame(bool more);

    std::uint32_t id_;
    Sequence sequence_;
    bool is_reset_ = false;
    Heading heading_;
    FrameBuilder frame_;
    world::Budget bytes_;
    std::vector<flatbuffers::Offset<wire::Component>> descriptions_;
    SmallList<flatbuffers::Offset<wire::WatchPart>, 4> parts_;
    flatbuffers::uoffset_t ranking_ = 0;
    UpdateFrames frames_;
};

/// The same update, for the watch with this id.
UpdateFrames copy_update(const UpdateFrames& frames, std::uint32_t id,
                         std::pmr::memory_resource* memory);

/// The update that ends a watch.
Frame ending_frame(std::uint32_t id, Sequence sequence, const Error& error,
                   std::pmr::memory_resource* memory);

}  // namespace ecsd::watch
