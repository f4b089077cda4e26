#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "commands/context.hpp"

namespace ecsd::commands {

/// The `target` union of a command, and what the command asks of its entities.
struct TargetSpec {
    wire::Target type;
    const void* table;
    bool skip = false;
    /// An entity that lacks one of these is refused, or skipped.
    std::span<const ComponentId> required;
    /// It also takes those in `Context::cascaded`, although they are no longer live.
    bool takes_cascaded = false;
};

template <class Command>
TargetSpec target_of(const Command& command, std::span<const ComponentId> required = {}) {
    return {command.target_type(), command.target(), command.skip(), required};
}

/// The live entities that a command works on. A list of good handles is used where it lies.
class Targets {
public:
    static Result<Targets> resolve(Context& context, const TargetSpec& spec);

    /// The handles, if they are so few that their memory is worth fetching ahead. Otherwise none.
    static std::span<const Entity> if_few(std::span<const Entity> handles) noexcept {
        constexpr std::size_t few = 4;
        return handles.first(handles.size() <= few ? handles.size() : 0);
    }

    std::span<const Entity> entities() const noexcept { return is_copy_ ? copy_ : borrowed_; }

    /// How many targets the command named, skipped ones included.
    std::size_t named() const noexcept { return entities().size() + skipped_.size(); }

    std::span<const wire::Skip> skipped() const noexcept { return skipped_; }
    /// Among those named.
    std::vector<std::uint32_t> skipped_places() const;

    /// Passes over some more, by their ascending places in `entities()`. `reasons` has one for
    /// each, or one for all.
    void skip(std::span<const std::uint32_t> places, std::span<const ErrorCode> reasons);

    /// Comes ahead of the command's other parts.
    void report_skipped(ReplyWriter& reply) const;

    /// Calls `visit(index)` with each entity's place among those named.
    template <class Visit>
    void for_each_index(Visit visit) const {
        auto skip = skipped_.begin();
        for (std::size_t index = 0; index < named(); ++index) {
            if (skip != skipped_.end() && skip->index() == index) {
                ++skip;
            } else {
                visit(index);
            }
        }
    }

private:
    explicit Targets(std::pmr::memory_resource* memory) : copy_(memory) {}

    Result<void> take_handles(Context& context, const TargetSpec& spec,
                              std::span<const Entity> handles);
    Result<void> take_names(Context& context, const TargetSpec& spec);
    Result<void> take_spawned(Context& context, const TargetSpec& spec);
    Result<void> take_matches(Context& context, const TargetSpec& spec);
    Result<void> take_one(Context& context, const TargetSpec& spec, Entity entity);
    void skip(Entity entity, ErrorCode code);

    bool is_copy_ = false;
    std::span<const Entity> borrowed_;
    std::pmr::vector<Entity> copy_;
    std::vector<wire::Skip> skipped_;
};

}  // namespace ecsd::commands
