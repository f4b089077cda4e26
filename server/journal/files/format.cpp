#include "journal/files/format.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <xxhash.h>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"

namespace ecsd::journal {
namespace {

constexpr std::array<char, 8> magic{'e', 'c', 's', 'd', '\r', '\n', '\x1a', '\n'};
constexpr std::size_t index_digits = 20;

/// Every later format keeps the magic, the version and the checksum where they are.
struct StoredFileHeader {
    std::array<char, 8> magic;
    std::uint32_t version;
    FileKind kind;
    Id lineage;
    std::uint64_t index;
    Sequence sequence;
    std::uint64_t salt;
    std::uint64_t checksum;
};
static_assert(sizeof(StoredFileHeader) == file_header_bytes);

struct StoredRecordHeader {
    std::uint64_t index;
    std::uint64_t synced;
    Sequence sequence;
    std::int64_t time_us;
    std::int64_t world_time_us;
    std::uint64_t payload_bytes;
    std::uint64_t payload_checksum;
    RecordKind kind;
    std::uint32_t checksum;
};
static_assert(sizeof(StoredRecordHeader) == record_header_bytes);

template <class Stored>
auto checksum_of(const Stored& stored, std::uint64_t salt) {
    return static_cast<decltype(stored.checksum)>(
        XXH3_64bits_withSeed(&stored, offsetof(Stored, checksum), salt));
}

}  // namespace

std::array<std::byte, file_header_bytes> encode(const FileHeader& header) {
    StoredFileHeader stored{magic,        header.version,  header.kind, header.lineage,
                            header.index, header.sequence, header.salt, 0};
    stored.checksum = checksum_of(stored, 0);
    return std::bit_cast<std::array<std::byte, file_header_bytes>>(stored);
}

std::optional<FileHeader> read_file_header(const File& file) {
    std::array<std::byte, file_header_bytes> bytes{};
    const bool is_whole = file.read(0, bytes) == bytes.size();
    const auto stored = std::bit_cast<StoredFileHeader>(bytes);
    if (!is_whole || stored.magic != magic || stored.checksum != checksum_of(stored, 0)) {
        return std::nullopt;
    }
    return FileHeader{stored.kind,     stored.lineage, stored.index,
                      stored.sequence, stored.salt,    stored.version};
}

bool has_our_start(const File& file) {
    std::array<char, magic.size()> start{};
    file.read(0, std::as_writable_bytes(std::span{start}));
    return std::ranges::equal(start, magic,
                              [](char found, char ours) { return found == ours || found == 0; });
}

std::uint64_t unchecked_salt(const File& file) {
    std::uint64_t salt = 0;
    file.read(offsetof(StoredFileHeader, salt), std::as_writable_bytes(std::span{&salt, 1}));
    return salt;
}

void write_record(ByteWriter& out, const Record& record, std::uint64_t salt) {
    const auto size = stored_size(record.payload.size());
    std::byte* const start = out.extend(size);
    std::byte* const payload = start + record_header_bytes;
    std::fill(std::ranges::copy(record.payload, payload).out, start + size, std::byte{});
    StoredRecordHeader stored{record.index,
                              record.synced,
                              record.sequence,
                              record.time.time_since_epoch().count(),
                              record.world_time.count(),
                              record.payload.size(),
                              XXH3_64bits_withSeed(payload, size - record_header_bytes, salt),
                              record.kind,
                              0};
    stored.checksum = checksum_of(stored, salt);
    store(start, stored);
}

std::optional<RecordHeader> RecordHeader::read(
    std::span<const std::byte, record_header_bytes> bytes, std::uint64_t salt) {
    const auto stored = load<StoredRecordHeader>(bytes.data());
    if (stored.index == 0 || stored.checksum != checksum_of(stored, salt) ||
        !world::is_reachable(WorldTime{stored.world_time_us})) {
        return std::nullopt;
    }
    return RecordHeader{
        {stored.kind, stored.index, stored.synced, stored.sequence,
         WallTime{std::chrono::microseconds{stored.time_us}}, WorldTime{stored.world_time_us}},
        stored.payload_bytes,
        stored.payload_checksum};
}

bool RecordHeader::matches(std::span<const std::byte> stored, std::uint64_t salt) const {
    return XXH3_64bits_withSeed(stored.data(), stored.size(), salt) == payload_checksum;
}

std::string numbered_name(std::string_view prefix, std::uint64_t index) {
    return fmt::format("{}{:0{}}", prefix, index, index_digits);
}

std::optional<std::uint64_t> number_in(std::string_view name, std::string_view prefix) {
    if (!name.starts_with(prefix) || name.size() != prefix.size() + index_digits) {
        return std::nullopt;
    }
    std::uint64_t index = 0;
    return parse_whole(name.substr(prefix.size()), index) ? std::optional{index} : std::nullopt;
}

}  // namespace ecsd::journal
