#include "fuzz/mutation/file_mutation.hpp"

#include <array>
#include <optional>
#include <vector>

#include "base/raw_bytes.hpp"
#include "fuzz/mutation/message_mutation.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "journal/files/record_reader.hpp"
#include "journal/segments/segment_reader.hpp"
#include "records/operation_codec.hpp"
#include "records/origin.hpp"
#include "support/fake_disk/fake_disk.hpp"

namespace ecsd::fuzz {
namespace {

using journal::FileKind;
using journal::RecordKind;

struct OwnedRecord {
    journal::Record record;
    /// The payload, cut between its operations.
    Inputs parts;
};

struct ParsedFile {
    std::optional<journal::FileHeader> header;
    std::vector<OwnedRecord> records;
    /// They are the journal's, and not the blocks that hold those.
    bool is_unpacked = false;
};

Inputs parts_of_record(const journal::Record& record) {
    Inputs parts;
    records::ByteReader in(record.payload);
    auto rest = as_text(record.payload);
    const auto cut = [&] {
        parts.emplace_back(rest.substr(0, rest.size() - in.rest().size()));
        rest = as_text(in.rest());
    };
    if (record.kind == RecordKind::change) {
        records::Origin::read(in);
        cut();
    }
    const auto reads_operation = [&] {
        records::OperationReader operations;
        const auto operation = operations.next(in);
        return operation && *operation != nullptr;
    };
    while ((record.kind == RecordKind::change || record.kind == RecordKind::content) &&
           within_memory(reads_operation)) {
        cut();
    }
    parts.emplace_back(rest);
    return parts;
}

ParsedFile parse_file(const std::string& bytes, Random& random) {
    test::FakeDisk disk(test::Files{{"file", bytes}});
    const auto file = disk.open("file", journal::Disk::Access::read);
    ParsedFile parsed{journal::read_file_header(*file)};
    const journal::StoredFile stored{.file = file, .header = parsed.header};
    const auto take_all = [&](auto reader) {
        while (const auto record = reader.next()) {
            parsed.records.push_back({*record, parts_of_record(*record)});
        }
    };
    parsed.is_unpacked = parsed.header && is_segment(parsed.header->kind) &&
                         (!stored.is_compressed() || random.one_in(2));
    if (parsed.is_unpacked) {
        take_all(journal::SegmentReader(stored));
    } else {
        take_all(journal::RecordReader(file, parsed.header ? parsed.header->salt : 0));
    }
    return parsed;
}

template <class Visit>
void for_each_record(const ParsedFile& file, Visit visit) {
    for (auto [record, parts] : file.records) {
        std::string payload;
        for (const auto& part : parts) {
            payload += part;
        }
        record.payload = as_bytes(payload);
        visit(record);
    }
}

std::string encode_blocks(const ParsedFile& file, Random& random) {
    test::FakeDisk disk;
    const auto target = disk.create("file");
    journal::BlockWriter writer(*target, *file.header);
    for_each_record(file, [&](const journal::Record& record) {
        within_memory([&] {
            writer.add(record);
            return true;
        });
        if (random.one_in(4)) {
            writer.end_block();
        }
    });
    writer.finish();
    return disk.files().at("file");
}

/// Now and then it changes a packed byte too, under checksums that hold.
void write_groups(const ParsedFile& file, records::ByteWriter& out, Random& random) {
    journal::GroupWriter groups;
    const bool mutates = random.one_in(4);
    for_each_record(file, [&](const journal::Record& record) {
        const auto start = out.size();
        groups.add(record, out, file.header->salt);
        if (mutates && random.one_in(file.records.size())) {
            out.bytes_to_change()[start + random.below(out.size() - start)] =
                static_cast<std::byte>(random.bits());
        }
        if (random.one_in(2)) {
            groups.seal(out);
        }
    });
    groups.seal(out);
}

std::string encode_file(const ParsedFile& file, Random& random) {
    if (file.is_unpacked && file.header->kind == FileKind::compressed_segment) {
        return encode_blocks(file, random);
    }
    records::ByteWriter out;
    out.raw(journal::encode(*file.header));
    if (file.header->kind == FileKind::packed_segment) {
        write_groups(file, out, random);
    } else {
        for_each_record(file, [&](const journal::Record& record) {
            journal::write_record(out, record, file.header->salt);
        });
    }
    return std::string(as_text(out.bytes()));
}

/// Any of the numbers from the start of `value` to `bytes`.
template <class T>
void mutate_members(T& value, std::size_t bytes, Random& random) {
    auto* const start = reinterpret_cast<char*>(&value);
    std::string copy(start, bytes);
    mutate_number(copy, random.one_in(2) ? 4 : 8, random);
    copy.copy(start, bytes);
}

/// A definition is a FlatBuffer, which would seldom survive a change to its bytes.
bool mutate_definition(std::string& part, Random& random) {
    records::ByteReader in(as_bytes(part));
    const auto kind = in.get<records::Kind>();
    auto tree = Tree::of_description(in.text());
    if (kind != records::Kind::define || !tree) {
        return false;
    }
    mutate_tree(*tree, *tree, random);
    records::ByteWriter out;
    out.put(kind);
    out.text(tree->encode());
    part = as_text(out.bytes());
    return true;
}

void mutate_record(OwnedRecord& owned, const ParsedFile& donor, Random& random) {
    if (random.one_in(10)) {
        mutate_members(owned.record, offsetof(journal::Record, payload), random);
    } else if (owned.parts.empty() || random.one_in(6)) {
        mutate_list(owned.parts,
                    donor.records.empty() ? Inputs{} : random.pick(donor.records).parts, random);
    } else {
        auto& part = owned.parts[random.below(owned.parts.size())];
        if (random.one_in(4) || !mutate_definition(part, random)) {
            mutate_bytes(part, random);
        }
    }
}

}  // namespace

void mutate_file(std::string& file, const std::string& donor, Random& random) {
    auto parsed = parse_file(file, random);
    if (!parsed.header || random.one_in(12)) {
        mutate_bytes(file, random);
        return;
    }
    const auto other = parse_file(donor, random);
    auto& records = parsed.records;
    if (parsed.is_unpacked && random.one_in(4)) {
        parsed.header->kind = random.pick(
            std::array{FileKind::segment, FileKind::packed_segment, FileKind::compressed_segment});
    } else if (random.one_in(25)) {
        mutate_members(*parsed.header, sizeof(journal::FileHeader), random);
    } else if (records.empty() || random.one_in(25)) {
        mutate_list(records, other.records, random);
    } else {
        // Records with more operations get more attention.
        auto* record = &records[random.below(records.size())];
        auto* rival = &records[random.below(records.size())];
        mutate_record(record->parts.size() < rival->parts.size() ? *rival : *record, other, random);
    }
    file = encode_file(parsed, random);
}

}  // namespace ecsd::fuzz
