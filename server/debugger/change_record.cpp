#include "debugger/change_record.hpp"

#include "base/failure.hpp"

namespace ecsd::debugger {

Heading heading_of(const journal::Record& record) {
    commands::ByteReader in(record.payload);
    return {record.sequence, record.time, commands::Origin::read(in), record.world_time};
}

Result<void> OperationReader::for_each(const journal::Record& record, const Visit& visit) {
    commands::ByteReader in(record.payload);
    commands::Origin::read(in);
    while (true) {
        const auto more = commands::read_operation(in, operation_);
        if (more && !*more) {
            return {};
        }
        if (const auto visited = more ? visit(operation_) : more.error(); !visited) {
            return failure(ErrorCode::damaged, "the record of sequence {} is damaged: {}",
                           number(record.sequence), visited.error().message);
        }
    }
}

}  // namespace ecsd::debugger
