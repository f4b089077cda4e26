#include "cli/commands/match_change.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"

namespace ecsd::cli {

Result<Filter> filter_to_change(std::string_view command, const Arguments& arguments) {
    // `--without` alone matches nearly all of a world.
    if (arguments.with.empty() && arguments.where.empty()) {
        return failure(ErrorCode::invalid_argument, "{} needs an ENTITY, --with or --where",
                       command);
    }
    if (!arguments.condition.empty() || arguments.skip) {
        return failure(ErrorCode::invalid_argument,
                       "--if and --skip need an ENTITY; --where picks entities by a test");
    }
    return filter_of(arguments);
}

Error entity_with_filter() {
    return failure(ErrorCode::invalid_argument,
                   "give either ENTITY or --with, --without and --where; --if tests an ENTITY");
}

Error too_few_operands(std::string_view command, std::string_view operand) {
    return failure(ErrorCode::invalid_argument,
                   "too few arguments: {} needs an ENTITY, --with or --where, and then a {}",
                   command, operand);
}

Error with_entity_advice(Error error) {
    return error.code == ErrorCode::unknown_component
               ? with_outcome(std::move(error), "With a filter, give no ENTITY; --if tests one.")
               : error;
}

void print_changed(std::string_view verb, std::uint64_t count, Output& output) {
    output.line(output.wants_json() ? JsonObject{}.number(lower_case(verb), count).finish()
                                    : fmt::format("{} {}.", verb, entity_count(count)));
}

}  // namespace ecsd::cli
