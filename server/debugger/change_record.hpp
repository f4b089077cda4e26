#pragma once

#include <functional>

#include "debugger/printer.hpp"
#include "journal/files/format.hpp"
#include "records/operation.hpp"

namespace ecsd::debugger {

/// Of a change's record.
Heading heading_of(const journal::Record& record);

/// Decodes the operations of changes, in memory that it reuses.
class OperationReader {
public:
    using Visit = std::function<Result<void>(const commands::Operation&)>;

    /// An error names the record's sequence number.
    Result<void> for_each(const journal::Record& record, const Visit& visit);

private:
    commands::Operation operation_;
};

}  // namespace ecsd::debugger
