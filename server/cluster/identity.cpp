#include "cluster/identity.hpp"

#include "base/failure.hpp"
#include "journal/files/format.hpp"
#include "journal/files/record_reader.hpp"

namespace ecsd::cluster {

Result<std::optional<Identity>> Identity::read(journal::Disk& disk) {
    const auto file = disk.open(journal::member_name, journal::Disk::Access::read);
    if (!file) {
        return std::optional<Identity>{};
    }
    journal::RecordReader reader(file, 0, 0);
    const auto record = reader.next();
    journal::ByteReader in(record.value_or(journal::Record{}).payload);
    Identity identity{in.get<Id>(), in.get<std::uint64_t>(), in.get<Sequence>(),
                      std::string(in.text())};
    if (in.get<Id>() != file->fingerprint()) {
        identity.id = {};
    }
    if (!in.ok()) {
        return failure(ErrorCode::invalid_argument,
                       "{} is damaged; remove it, and this directory joins as a new member",
                       disk.path(journal::member_name));
    }
    return std::optional{identity};
}

void Identity::write(journal::Disk& disk) const {
    const auto unfinished = journal::unfinished_name(journal::member_name);
    const auto file = disk.create(unfinished);
    journal::ByteWriter payload;
    payload.put(id);
    payload.put(term);
    payload.put(brought);
    payload.text(cluster);
    payload.put(file->fingerprint());
    journal::ByteWriter bytes;
    journal::write_record(
        bytes, {.kind = journal::RecordKind::member, .index = 1, .payload = payload.bytes()}, 0);
    file->write(0, bytes.bytes());
    file->sync();
    disk.rename(unfinished, journal::member_name);
    disk.sync();
}

}  // namespace ecsd::cluster
