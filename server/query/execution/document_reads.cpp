#include "query/execution/document_reads.hpp"

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/raw_bytes.hpp"

// A stored document has been verified. It may lie at any alignment, which FlatBuffers' own
// accessors do not allow.

namespace ecsd::query {
namespace {

using expressions::DocumentPath;

const std::byte* target_of(const std::byte* offset) {
    return offset + load<std::uint32_t>(offset);
}

/// Null if it is not set, or there is no table.
const std::byte* field_in(const std::byte* table, std::uint16_t id) {
    if (table == nullptr) {
        return nullptr;
    }
    const std::byte* vtable = table - load<std::int32_t>(table);
    const std::size_t entry = (2 + std::size_t{id}) * sizeof(std::uint16_t);
    const auto offset =
        entry < load<std::uint16_t>(vtable) ? load<std::uint16_t>(vtable + entry) : 0;
    return offset != 0 ? table + offset : nullptr;
}

}  // namespace

bool read_in_document(const Node& node, std::span<const std::byte> document, std::size_t bytes,
                      std::byte* out) {
    const auto& path = node.get<DocumentPath>();
    const std::byte* table = document.empty() ? nullptr : target_of(document.data());
    for (const auto [id, is_nested_buffer] : path.tables) {
        const std::byte* field = field_in(table, id);
        if (field == nullptr || (is_nested_buffer && load<std::uint32_t>(target_of(field)) == 0)) {
            return false;
        }
        table = is_nested_buffer ? target_of(target_of(field) + sizeof(std::uint32_t))
                                 : target_of(field);
    }
    const std::byte* field = field_in(table, path.id);
    if (field == nullptr && !path.unless_set) {
        return false;
    }
    if (path.end == DocumentPath::End::string) {
        store(out, field != nullptr ? as_text({target_of(field) + sizeof(std::uint32_t),
                                               load<std::uint32_t>(target_of(field))})
                                    : std::string_view{*path.unless_set});
    } else if (field == nullptr) {
        std::memcpy(out, path.unless_set->data(), bytes);
    } else {
        std::memcpy(out,
                    path.end == DocumentPath::End::length ? target_of(field) : field + node.offset,
                    bytes);
    }
    return true;
}

}  // namespace ecsd::query
