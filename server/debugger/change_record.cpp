#include "debugger/change_record.hpp"

#include "base/failure.hpp"

namespace ecsd::debugger {

Heading heading_of(const journal::Record& record) {
    records::ByteReader in(record.payload);
    return {record.sequence, record.time, records::Origin::read(in)};
}

Result<void> ChangeReader::for_each(const journal::Record& record, const Visit& visit) {
    records::ByteReader in(record.payload);
    const auto origin = records::Origin::read(in);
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
