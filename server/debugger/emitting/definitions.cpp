#include "debugger/emitting/definitions.hpp"

#include <string>
#include <utility>
#include <vector>

#include "migration/conversion.hpp"
#include "types/description.hpp"

namespace ecsd::debugger {
namespace {

std::vector<std::string> changes_between(const Component& from, const Component& to) {
    if (const auto conversion = Conversion::plan(from, to)) {
        return conversion->changes();
    }
    // No one migration leads there, as when going back.
    const auto first = difference(from, to);
    return first ? std::vector{*first} : std::vector<std::string>{};
}

}  // namespace

void emit_redefinition(Emitter& out, const Component& from, Component to) {
    auto was = to.was = from.name != to.name ? from.name : "";
    auto changes = changes_between(from, to);
    out.emit(events::Kind::redefine,
             events::Definition{std::move(to), std::move(was), std::move(changes)});
}

}  // namespace ecsd::debugger
