#include "state_hash.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <string_view>
#include <vector>

#include <xxhash.h>

#include <ecsd/position.hpp>

#include "description.hpp"
#include "field.hpp"
#include "protocol_limits.hpp"

namespace ecsd::world {
namespace {

constexpr std::string_view encoding_version = "ecsd state 1";
constexpr std::uint64_t no_deadline = 0;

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
        if (size > 0) {
            std::memcpy(buffer_.data() + used_, data, size);
            used_ += size;
        }
    }

    void u8(std::uint8_t number) { bytes(&number, sizeof number); }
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

void add_definition(Hasher& hasher, const Component& component) {
    hasher.text(component.name);
    hasher.u8(static_cast<std::uint8_t>(component.kind));
    hasher.u8(component.sparse ? 1 : 0);
    auto used = used_types(component);
    std::ranges::sort(used.structs, {}, &StructType::name);
    std::ranges::sort(used.enums, {}, &EnumType::name);
    hasher.u32(used.structs.size());
    for (const auto* type : used.structs) {
        hasher.text(type->name);
        hasher.u32(type->alignment);
        hasher.u32(type->fields.size());
        for (const auto& field : type->fields) {
            hasher.text(field.name);
            hasher.text(type_name(field));
        }
    }
    hasher.u32(used.enums.size());
    for (const auto* type : used.enums) {
        hasher.text(type->name);
        hasher.text(schema_name(type->underlying));
        hasher.u8(type->bit_flags ? 1 : 0);
        hasher.u32(type->values.size());
        for (const auto& value : type->values) {
            hasher.text(value.name);
            hasher.u64(static_cast<std::uint64_t>(value.value));
        }
    }
}

}  // namespace

std::string state_hash(const World& world) {
    std::vector<const Component*> by_name;
    by_name.reserve(world.catalog().size());
    for (std::uint32_t id = 0; id < world.catalog().size(); ++id) {
        by_name.push_back(&world.catalog()[ComponentId{id}]);
    }
    std::ranges::sort(by_name, {}, &Component::name);

    Hasher hasher;
    hasher.text(encoding_version);
    hasher.u32(by_name.size());
    std::vector<std::uint32_t> rank_of(by_name.size());
    for (std::uint32_t rank = 0; rank < by_name.size(); ++rank) {
        rank_of[index_of(by_name[rank]->id)] = rank;
        add_definition(hasher, *by_name[rank]);
    }

    hasher.u64(world.entities().size());
    std::vector<std::uint32_t> ranks;
    world.entities().for_each([&](Entity entity, Location location) {
        ranks.clear();
        world.row_at(location).table->mask().for_each(
            [&](std::size_t id) { ranks.push_back(rank_of[id]); });
        world.sparse().for_each_of(entity.slot,
                                   [&](ComponentId id) { ranks.push_back(rank_of[index_of(id)]); });
        std::ranges::sort(ranks);

        hasher.u32(entity.slot);
        hasher.u32(entity.generation);
        hasher.text(world.names().of(entity.slot));
        hasher.u64(no_deadline);
        hasher.u32(ranks.size());
        for (const auto rank : ranks) {
            hasher.u32(rank);
            hasher.bytes(world.value(entity.slot, by_name[rank]->id), by_name[rank]->size());
        }
    });
    return hasher.digest();
}

}  // namespace ecsd::world
