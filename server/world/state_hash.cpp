#include "world/state_hash.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <string_view>
#include <vector>

#include <xxhash.h>

#include <ecsd/position.hpp>

#include "base/protocol_limits.hpp"
#include "types/description.hpp"

namespace ecsd::world {
namespace {

constexpr std::string_view encoding_version = "ecsd state 1";

/// Gathers small pieces, since the hash is fast only on large ones.
class Hasher {
public:
    Hasher() : buffer_(max_value_bytes) {
        if (!state_) {
            throw std::bad_alloc();
        }
        XXH3_128bits_reset(state_.get());
    }

    void bytes(const void* data, std::size_t size) {
        if (size > buffer_.size() - used_) {
            flush();
        }
        if (size > buffer_.size()) {
            XXH3_128bits_update(state_.get(), data, size);
        } else if (size > 0) {
            std::memcpy(buffer_.data() + used_, data, size);
            used_ += size;
        }
    }

    void u64(std::uint64_t number) { bytes(&number, sizeof number); }
    void u32(std::size_t number) {
        const auto narrow = static_cast<std::uint32_t>(number);
        bytes(&narrow, sizeof narrow);
    }
    void text(std::string_view text) {
        u32(text.size());
        bytes(text.data(), text.size());
    }

    std::string digest() {
        flush();
        const auto hash = XXH3_128bits_digest(state_.get());
        return to_string(Id{hash.high64, hash.low64});
    }

private:
    void flush() { XXH3_128bits_update(state_.get(), buffer_.data(), std::exchange(used_, 0)); }

    std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(),
                                                                    XXH3_freeState};
    std::vector<std::byte> buffer_;
    std::size_t used_ = 0;
};

void add_value(Hasher& hasher, const World& world, std::uint32_t slot, ComponentId component) {
    const Shape& shape = world.shape(component);
    const std::byte* cell = world.cell(slot, component);
    if (!shape.is_variable()) {
        hasher.bytes(cell, shape.cell_bytes);
        return;
    }
    const auto elements = world.collections().elements(shape, cell);
    hasher.u32(elements.size_bytes());
    elements.for_each_piece(0, elements.size(), [&](const std::byte* piece, std::size_t count) {
        hasher.bytes(piece, count * shape.element_bytes);
    });
    if (shape.storage == Shape::Storage::array_ring) {
        hasher.u32(CollectionStore::length_of(shape, cell));
    }
}

}  // namespace

std::string state_hash(const World& world) {
    auto by_name = world.catalog().all();
    std::ranges::sort(by_name, {}, &Component::name);

    Hasher hasher;
    hasher.text(encoding_version);
    hasher.u32(by_name.size());
    std::vector<std::uint32_t> rank_of(world.catalog().id_bound());
    for (std::uint32_t rank = 0; rank < by_name.size(); ++rank) {
        rank_of[index_of(by_name[rank]->id)] = rank;
        std::string identity;
        append_identity(identity, *by_name[rank]);
        hasher.bytes(identity.data(), identity.size());
    }

    hasher.u64(world.entities().size());
    std::vector<std::uint32_t> ranks;
    world.entities().for_each([&](Entity entity, Location /*location*/) {
        ranks.clear();
        world.for_each_component(entity.slot,
                                 [&](ComponentId id) { ranks.push_back(rank_of[index_of(id)]); });
        std::ranges::sort(ranks);

        hasher.u32(entity.slot);
        hasher.u32(entity.generation);
        hasher.text(world.names().of(entity.slot));
        hasher.u64(world.deadlines().of(entity.slot).count());
        hasher.u32(ranks.size());
        for (const auto rank : ranks) {
            hasher.u32(rank);
            if (const auto id = by_name[rank]->id; !world.catalog().is_sampled(id)) {
                add_value(hasher, world, entity.slot, id);
            }
        }
    });
    return hasher.digest();
}

}  // namespace ecsd::world
