#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "records/bytes.hpp"
#include "records/operation.hpp"
#include "records/origin.hpp"
#include "world/values.hpp"

// Lists of operations as bytes; docs/reference/formats.md gives the encoding. They are written in
// the newest format version, and read in any.

namespace ecsd::records {

/// One that lists no entities is left out.
void write_operation(ByteWriter& out, const Operation& operation);

void write_end_of_operations(ByteWriter& out);

/// Whether `OperationReader::next` would now give null.
bool is_end_of_operations(const ByteReader& in);

/// One component's values for that many entities. They view `in`.
world::Values read_part(ByteReader& in, std::size_t entities);

/// Decodes operations, into memory that it reuses. It gives each in today's form, so nothing else
/// needs to know which version wrote a record.
class OperationReader {
public:
    /// Null at the list's end. The operation lasts until the next call. `origin` is that of the
    /// record; a snapshot has none.
    Result<const Operation*> next(ByteReader& in, const Origin& origin = {});

private:
    Result<Operation> read(Kind kind, ByteReader& in, const Origin& origin);
    Result<Operation> read_cascade(ByteReader& in, const Origin& origin);
    Entities entities(ByteReader& in);
    std::span<const world::Values> values(ByteReader& in);
    std::span<const ComponentId> components(ByteReader& in);
    std::span<const std::string_view> names(ByteReader& in);

    Operation operation_;
    std::vector<Entity> entities_;
    std::vector<Entity> causes_;
    std::vector<world::Values> values_;
    std::vector<ComponentId> components_;
    std::vector<std::string_view> names_;
    Parameters parameters_;
};

}  // namespace ecsd::records
