#include "commands/replies/explanation.hpp"

#include <cstddef>
#include <utility>

#include "wire/wire_view.hpp"

namespace ecsd::commands {

void write_explanation(Context& context, const query::Filter& filter, const wire::Filter* source,
                       const query::Scan& scan, std::string last_step) {
    constexpr std::size_t bytes_around_a_step = 16;
    auto steps = filter.explain(scan, view(source != nullptr ? source->condition() : nullptr),
                                !context.sight.hides_components());
    steps.push_back(std::move(last_step));
    std::size_t bytes = 0;
    for (const std::string& step : steps) {
        bytes += step.size() + bytes_around_a_step;
    }
    auto& builder = context.reply.prepare(bytes).builder();
    context.reply.add(0, wire::CreateExplanation(builder, builder.CreateVectorOfStrings(steps),
                                                 scan.visited, scan.matched));
}

}  // namespace ecsd::commands
