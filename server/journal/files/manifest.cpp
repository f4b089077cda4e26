#include "journal/files/manifest.hpp"

#include "journal/files/record_reader.hpp"

namespace ecsd::journal {

ByteWriter Manifest::encode() const {
    ByteWriter payload;
    payload.put(world);
    payload.put(parent);
    payload.put(parent_position);
    payload.put(std::uint8_t{is_backup});
    payload.put(std::uint8_t{is_replica});

    ByteWriter file;
    file.raw(
        journal::encode({.kind = FileKind::manifest, .lineage = lineage, .index = sealed_index}));
    write_record(file,
                 {.kind = RecordKind::manifest,
                  .index = 1,
                  .synced = synced_index,
                  .time = created,
                  .payload = payload.bytes()},
                 0);
    return file;
}

std::optional<Manifest> Manifest::read(const std::shared_ptr<File>& file) {
    const auto header = read_file_header(*file);
    if (!header || header->kind != FileKind::manifest) {
        return std::nullopt;
    }
    RecordReader reader(file, header->salt);
    const auto record = reader.next();
    if (!record || record->kind != RecordKind::manifest) {
        return std::nullopt;
    }
    ByteReader in(record->payload);
    Manifest manifest{header->lineage, in.get<Id>(),  in.get<Id>(), in.get<WorldPosition>(),
                      record->time,    header->index, in.flag(),    record->synced};
    // Format 1 ends here.
    manifest.is_replica = !in.rest().empty() && in.flag();
    return in.ok() ? std::optional{manifest} : std::nullopt;
}

void Manifest::write(Disk& disk) const {
    const auto unfinished = unfinished_name(manifest_name);
    const auto file = disk.create(unfinished);
    file->write(0, encode().bytes());
    file->sync();
    disk.rename(unfinished, manifest_name);
    disk.sync();
}

}  // namespace ecsd::journal
