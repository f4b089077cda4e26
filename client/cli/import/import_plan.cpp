#include "cli/import/import_plan.hpp"

#include "base/failure.hpp"

namespace ecsd::cli {

void ImportPlan::Values::append(ComponentValue value) {
    data.insert(data.end(), value.bytes.begin(), value.bytes.end());
    if (component->is_variable()) {
        offsets.push_back(static_cast<std::uint32_t>(data.size()));
    }
    if (component->is(CollectionKind::array_ring)) {
        capacities.push_back(value.capacity);
    }
}

void ImportPlan::Block::end_row(std::uint32_t name, std::optional<std::chrono::microseconds> ttl) {
    if (name != none) {
        names.resize(count, none);
        names.push_back(name);
    }
    if (ttl) {
        ttls.resize(count);
        ttls.push_back(ttl);
    }
    ++count;
}

std::string ImportPlan::place_of(std::size_t entity) const {
    return fmt::format("{} {}", is_sheet ? "row" : "line", entities[entity].line);
}

Error ImportPlan::error_at(std::uint64_t line, std::size_t entity, const Error& error) const {
    if (is_sheet) {
        return failure(error.code, "{}: row {}: {}", file, line, error.message);
    }
    const bool shares_line = entity > 0 && entities[entity - 1].line == line;
    return failure(error.code, "{}:{}: {}{}", file, line,
                   shares_line ? fmt::format("entity {}: ", entity + 1) : "", error.message);
}

}  // namespace ecsd::cli
