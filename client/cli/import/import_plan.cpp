#include "cli/import/import_plan.hpp"

#include "base/failure.hpp"

namespace ecsd::cli {

Error ImportPlan::error_at(std::uint64_t line, std::size_t entity, const Error& error) const {
    const bool shares_line = entity > 0 && entities[entity - 1].line == line;
    return failure(error.code, "{}:{}: {}{}", file, line,
                   shares_line ? fmt::format("entity {}: ", entity + 1) : "", error.message);
}

}  // namespace ecsd::cli
