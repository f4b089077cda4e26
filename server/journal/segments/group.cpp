#include "journal/segments/group.hpp"

#include <algorithm>
#include <utility>

#include <xxhash.h>

#include "base/raw_bytes.hpp"

namespace ecsd::journal {
namespace {

/// A group's first byte.
constexpr std::byte fresh_marker{0xF5};
constexpr std::byte later_marker{0xF6};

/// The body's and the header's, with which a header ends.
constexpr std::size_t checksums_bytes = sizeof(std::uint64_t) + sizeof(std::uint32_t);

std::uint64_t group_checksum(std::span<const std::byte> bytes, std::uint64_t salt) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), salt);
}

}  // namespace

std::optional<GroupHeader> GroupHeader::read(std::span<const std::byte> bytes, std::uint64_t salt) {
    if (bytes.empty() || (bytes[0] != fresh_marker && bytes[0] != later_marker)) {
        return std::nullopt;
    }
    ByteReader in(bytes.subspan(1));
    GroupHeader header{.is_fresh = bytes[0] == fresh_marker, .body_bytes = in.varint()};
    const auto index = in.varint();
    header.start = {index, Sequence{index - records::unzigzag(in.varint())}};
    header.synced = index - std::min(index, in.varint());
    header.body_checksum = in.get<std::uint64_t>();
    const auto checked = bytes.first(bytes.size() - in.rest().size());
    header.header_bytes = checked.size() + sizeof(std::uint32_t);
    const bool is_intact =
        in.get<std::uint32_t>() == static_cast<std::uint32_t>(group_checksum(checked, salt));
    if (!is_intact || !in.ok() || header.body_bytes == 0 || header.body_bytes > UINT64_MAX / 2) {
        return std::nullopt;
    }
    return header;
}

bool GroupHeader::matches(std::span<const std::byte> body, std::uint64_t salt) const {
    return body.size() == body_bytes && group_checksum(body, salt) == body_checksum;
}

void GroupWriter::add(const Record& record, ByteWriter& out, std::uint64_t salt) {
    const auto before = out.size();
    wants_fresh_start_ =
        wants_fresh_start_ || packer_.is_full() || bytes_since_fresh_start_ >= fresh_start_bytes;
    if (!open_ || wants_fresh_start_ || before - open_->body >= full_group_bytes ||
        record.payload.size() >= full_group_bytes) {
        seal(out);
        open(record, out, salt);
    }
    packer_.pack(record, out);
    bytes_since_fresh_start_ += out.size() - before;
}

void GroupWriter::open(const Record& first, ByteWriter& out, std::uint64_t salt) {
    const bool is_fresh = std::exchange(wants_fresh_start_, false);
    if (is_fresh) {
        packer_.reset();
        bytes_since_fresh_start_ = 0;
    }
    const auto start = out.size();
    const auto place = Place::before(first);
    const auto size_width =
        records::varint_bytes(room_for(std::max(first.payload.size(), 2 * full_group_bytes)));
    out.put(is_fresh ? fresh_marker : later_marker);
    out.extend(size_width);
    out.varint(place.index);
    out.varint(records::zigzag(place.index - number(place.sequence)));
    out.varint(place.index - first.synced);
    out.extend(checksums_bytes);
    open_ = {start, size_width, out.size(), salt};
}

void GroupWriter::seal(ByteWriter& out) noexcept {
    if (!open_) {
        return;
    }
    const auto [start, size_width, body_start, salt] = *std::exchange(open_, std::nullopt);
    const auto header = out.bytes_to_change().subspan(start, body_start - start);
    const auto body = out.bytes().subspan(body_start);
    records::store_varint(&header[1], body.size(), size_width);
    store(header.last(checksums_bytes).data(), group_checksum(body, salt));
    const auto checked = header.first(header.size() - sizeof(std::uint32_t));
    store(&header[checked.size()], static_cast<std::uint32_t>(group_checksum(checked, salt)));
}

}  // namespace ecsd::journal
