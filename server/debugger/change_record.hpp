#pragma once

#include <functional>

#include "debugger/emitting/emitter.hpp"
#include "journal/files/format.hpp"
#include "records/operation_codec.hpp"

namespace ecsd::debugger {

/// Of a change or a sample.
Heading heading_of(const journal::Record& record);

/// Decodes the operations of changes and samples, in memory that it reuses.
class ChangeReader {
public:
    using Visit = std::function<Result<void>(const records::Operation&)>;

    /// An error names the record's sequence number.
    Result<void> for_each(const journal::Record& record, const Visit& visit);

private:
    records::OperationReader operations_;
};

}  // namespace ecsd::debugger
