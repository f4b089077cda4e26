#include "journal/segments/blocks.hpp"

#include <algorithm>
#include <chrono>
#include <new>

#include <zstd.h>

#include "journal/files/record_reader.hpp"

namespace ecsd::journal {
namespace {

constexpr int compression_level = 3;
/// The last record of the file, which says where the table is.
constexpr std::uint64_t trailer_bytes = stored_size(sizeof(std::uint64_t));

}  // namespace

BlockTable::BlockTable(const std::shared_ptr<File>& file, const FileHeader& header) {
    const auto size = file->size();
    RecordReader reader(file, header.salt, size - std::min(size, trailer_bytes));
    const auto trailer = reader.next();
    if (!trailer || trailer->kind != RecordKind::end) {
        return;
    }
    const auto offset = std::min(ByteReader(trailer->payload).get<std::uint64_t>(), size);
    reader.seek(offset);
    const auto table = reader.next();
    if (!table || table->kind != RecordKind::block_table) {
        return;
    }
    bytes_.raw(table->payload);
    Block last{.end_offset = file_header_bytes, .end = {header.index, header.sequence}};
    for (ByteReader in(bytes_.bytes()); !in.rest().empty(); blocks_.push_back(last)) {
        last = {last.end_offset,    in.get<std::uint64_t>(), last.end, in.get<Place>(),
                in.get<WallTime>(), in.get<WallTime>(),      in.blob()};
        last.is_last = in.rest().empty();
        if (!in.ok() || last.end_offset <= last.offset || last.end_offset > offset ||
            last.end.index <= last.start.index || last.end.sequence < last.start.sequence) {
            blocks_.clear();
            return;
        }
    }
}

BlockWriter::BlockWriter(File& file, FileHeader header)
    : file_(file), salt_(header.salt), context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!context_) {
        throw std::bad_alloc();
    }
    header.kind = FileKind::compressed_segment;
    header.version = format_version;
    file_.write(0, encode(header));
}

void BlockWriter::add(const Record& record) {
    if (packed_.size() == 0) {
        block_ = {.start = Place::before(record)};
        packer_.reset();
    }
    packer_.pack(record, packed_);
    summariser_.add(record);
    block_.end = Place::after(record);
    block_.earliest = std::min(block_.earliest, record.time);
    block_.latest = std::max(block_.latest, record.time);
    if (packed_.size() >= full_block_bytes) {
        end_block();
    }
}

void BlockWriter::end_block() {
    if (packed_.size() == 0) {
        return;
    }
    ByteWriter compressed;
    const auto room = ZSTD_compressBound(packed_.size());
    const auto size = ZSTD_compressCCtx(context_.get(), compressed.extend(room), room,
                                        packed_.bytes().data(), packed_.size(), compression_level);
    // With that much room, it can fail only for want of memory.
    if (ZSTD_isError(size) != 0) {
        throw std::bad_alloc();
    }
    packed_.clear();
    write({.kind = RecordKind::block,
           .index = block_.start.index + 1,
           .sequence = block_.start.sequence,
           .payload = compressed.bytes().first(size)});

    ByteWriter summary;
    summariser_.finish(summary);
    table_.put(size_);
    table_.put(block_.end);
    table_.put(block_.earliest);
    table_.put(block_.latest);
    table_.blob(summary.bytes());
}

void BlockWriter::finish() {
    end_block();
    ByteWriter offset;
    offset.put(size_);
    const auto index = block_.end.index + 1;
    write({.kind = RecordKind::block_table, .index = index, .payload = table_.bytes()});
    write({.kind = RecordKind::end, .index = index, .payload = offset.bytes()});
}

// All was synced, so no reader may take damage here for a torn tail.
void BlockWriter::write(const Record& record) {
    Record synced = record;
    synced.synced = block_.end.index;
    ByteWriter out;
    write_record(out, synced, salt_);
    file_.write(size_, out.bytes());
    size_ += out.size();
}

std::optional<std::span<const std::byte>> BlockExpander::expand(
    std::span<const std::byte> compressed) {
    // The values for an error and for an unknown size are above the limit too.
    const auto size = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
    if (size == 0 || size > max_block_bytes) {
        return std::nullopt;
    }
    if (!context_) {
        context_ = {ZSTD_createDCtx(), ZSTD_freeDCtx};
    }
    if (!context_) {
        throw std::bad_alloc();
    }
    packed_.clear();
    const auto found = ZSTD_decompressDCtx(context_.get(), packed_.extend(size), size,
                                           compressed.data(), compressed.size());
    return found == size ? std::optional{packed_.bytes()} : std::nullopt;
}

}  // namespace ecsd::journal
