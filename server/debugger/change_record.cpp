#include "debugger/change_record.hpp"

#include <optional>

#include "base/failure.hpp"

namespace ecsd::debugger {
namespace {

/// A sample has none.
std::optional<records::Origin> read_origin(const journal::Record& record, records::ByteReader& in) {
    return record.kind == journal::RecordKind::change ? std::optional{records::Origin::read(in)}
                                                      : std::nullopt;
}

}  // namespace

Heading heading_of(const journal::Record& record) {
    records::ByteReader in(record.payload);
    return {record.sequence, record.time, read_origin(record, in)};
}

Result<void> ChangeReader::for_each(const journal::Record& record, const Visit& visit) {
    records::ByteReader in(record.payload);
    const auto origin = read_origin(record, in).value_or(records::Origin{});
    while (true) {
        const auto next = operations_.next(in, origin);
        if (next && *next == nullptr) {
            return {};
        }
        if (const auto visited = next ? visit(**next) : next.error(); !visited) {
            return failure(ErrorCode::damaged, "the record of sequence {} is damaged: {}",
                           number(record.sequence), visited.error().message);
        }
    }
}

}  // namespace ecsd::debugger
