#include "commands/replies/handle_rows.hpp"

#include <algorithm>
#include <cstring>

#include "base/raw_bytes.hpp"

namespace ecsd::commands {

void write_handles(ReplyWriter& reply, std::span<const Entity> entities) {
    if (entities.empty()) {
        reply.add(0);
    }
    constexpr std::size_t per_part = RowSink::part_bytes / sizeof(Entity);
    while (!entities.empty()) {
        const auto part = entities.first(std::min(entities.size(), per_part));
        auto& frame = reply.prepare(part.size_bytes());
        std::byte* data = nullptr;
        const auto handles = frame.add_vector(part.size(), sizeof(Entity), sizeof(Entity), data);
        std::memcpy(data, part.data(), part.size_bytes());
        reply.add(part.size(), wire::CreateRows(frame.builder(), handles));
        entities = entities.subspan(part.size());
    }
}

void write_popped(ReplyWriter& reply, wire::ComponentRef component,
                  std::span<const Entity> entities, std::span<const std::byte> elements) {
    if (entities.empty()) {
        reply.add(0);
        return;
    }
    const auto each = elements.size() / entities.size();
    const auto row_bytes = sizeof(Entity) + sizeof(std::uint32_t) + each;
    for (std::size_t done = 0; done < entities.size();) {
        const auto rows = std::min(entities.size() - done, RowSink::part_bytes / row_bytes + 1);
        auto& frame = reply.prepare(rows * row_bytes + 2 * RowSink::column_overhead_bytes);
        std::byte* out = nullptr;
        const auto data = frame.add_vector(rows * each, 1, frame_alignment, out);
        std::ranges::copy(elements.subspan(done * each, rows * each), out);
        const auto offsets =
            frame.add_vector(rows + 1, sizeof(std::uint32_t), sizeof(std::uint32_t), out);
        for (std::size_t row = 0; row <= rows; ++row) {
            store(out + row * sizeof(std::uint32_t), static_cast<std::uint32_t>(row * each));
        }
        const auto handles = frame.add_vector(rows, sizeof(Entity), sizeof(Entity), out);
        std::ranges::copy(std::as_bytes(entities.subspan(done, rows)), out);
        auto& builder = frame.builder();
        const auto column = wire::CreateColumn(builder, &component, data, {}, false, {}, offsets);
        reply.add(rows, wire::CreateRows(builder, handles, builder.CreateVector(&column, 1)));
        done += rows;
    }
}

}  // namespace ecsd::commands
