#include "watch/subject.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/actions/targets.hpp"
#include "commands/replies/selection.hpp"

namespace ecsd::watch {
namespace {

Subject::Names names_of(const Catalog& catalog, std::span<const ComponentId> components) {
    Subject::Names names;
    for (const auto component : components) {
        names.push_back(catalog[component].name);
    }
    return names;
}

Result<void> read_matching(commands::Context& context, const wire::Filter& filter,
                           Subject& subject) {
    const auto all_of = commands::find_components(context, filter.all_of(), commands::Use::read);
    ECSD_TRY(all_of);
    const auto none_of = commands::find_components(context, filter.none_of(), commands::Use::read);
    ECSD_TRY(none_of);
    subject.all_of = names_of(context.world.catalog(), *all_of);
    subject.none_of = names_of(context.world.catalog(), *none_of);
    subject.condition = view(filter.condition());
    return {};
}

/// Checks the subject's texts with the command's parameters, and looks up the names in them.
Result<void> bind_parameters(commands::Context& context, Subject& subject) {
    using expressions::Passage;
    subject.parameters.assign(context.parameters.begin(), context.parameters.end());
    subject.named.clear();
    auto scope = commands::scope_of(context);
    scope.entity_by_name = [&](std::string_view name) {
        auto entity = commands::find_named(context, name);
        if (entity) {
            subject.named.emplace(name, *entity);
        }
        return entity;
    };
    scope.planned = {};  // The texts will be compiled again, after this request.
    for (const Passage& passage : {Passage{expressions::Role::condition, subject.condition},
                                   Passage{expressions::Role::order, subject.order_by}}) {
        const auto trees = commands::compile(context, passage, scope);
        ECSD_TRY(trees);
        for (const expressions::Node& node : *trees) {
            if (node.source == expressions::Source::ttl) {
                return passage.at(node.span,
                                  failure(ErrorCode::invalid_expression,
                                          "a watch cannot test @ttl, which changes all the time"));
            }
        }
    }
    return {};
}

Result<void> read_order(const wire::Watch& command, Subject& subject) {
    subject.order_by = view(command.order_by());
    if (subject.order_by.empty() != (command.limit() == -1)) {
        return failure(ErrorCode::invalid_argument,
                       "a watch takes an order and a limit together, or neither");
    }
    if (!subject.order_by.empty() &&
        (command.limit() < 1 || std::cmp_greater(command.limit(), max_watch_limit))) {
        return failure(
            command.limit() < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
            "a watch's limit is from 1 to {}, and not {}", max_watch_limit, command.limit());
    }
    subject.limit = static_cast<std::uint64_t>(command.limit());
    return {};
}

Result<void> read_listed(commands::Context& context, const wire::Watch& command, Subject& subject) {
    const auto targets = commands::Targets::resolve(context, commands::target_of(command));
    ECSD_TRY(targets);
    targets->report_skipped(context.reply);
    auto& listed = subject.listed.emplace(targets->entities().begin(), targets->entities().end());
    for (const auto& skipped : targets->skipped()) {
        listed.push_back({skipped.handle().slot(), skipped.handle().generation()});
    }
    std::ranges::sort(listed);
    listed.erase(std::ranges::unique(listed).begin(), listed.end());
    const auto names = StringsView::of(command.target_as_Strings());
    ECSD_TRY(names);
    for (std::size_t i = 0; i < names->size(); ++i) {
        subject.listed_names.emplace_back((*names)[i]);
    }
    return {};
}

}  // namespace

Result<Subject> Subject::read(commands::Context& context, const wire::Watch& command) {
    const Catalog& catalog = context.world.catalog();
    const auto selection = commands::Selection::read(context, command.selection());
    ECSD_TRY(selection);
    Subject subject{
        .required = names_of(catalog, selection->required()),
        .optional =
            names_of(catalog, std::span{selection->components}.subspan(selection->required_count)),
        .others = selection->others,
        .names = selection->names,
        .ttls = selection->ttls,
        .last_values = command.last_values()};
    if (context.sight.hides_components()) {
        subject.rights = context.sight.rights();
    }
    for (const auto& range : selection->ranges) {
        subject.ranges.push_back({catalog[range.component].name, range.first, range.count});
    }
    const auto* filter = command.target_as_Filter();
    ECSD_TRY(filter != nullptr ? read_matching(context, *filter, subject)
                               : read_listed(context, command, subject));
    ECSD_TRY(read_order(command, subject));
    ECSD_TRY(bind_parameters(context, subject));
    return subject;
}

Result<Subject> Subject::with_parameters_of(commands::Context& context) const {
    Subject other = *this;
    ECSD_TRY(bind_parameters(context, other));
    return other;
}

std::size_t Subject::words_hash() const noexcept {
    std::size_t hash = 0;
    const auto mix = [&](std::string_view bytes) {
        hash = hash * 31 + std::hash<std::string_view>{}(bytes);
    };
    mix(condition);
    mix(order_by);
    for (const Parameter& parameter : parameters) {
        mix(parameter.data);
    }
    std::ranges::for_each(listed_names, mix);
    if (listed && listed_names.empty()) {
        mix(as_text(std::as_bytes(std::span{*listed})));
    }
    return hash;
}

std::size_t Subject::memory_bytes() const noexcept {
    // A list is held as it was given, and again in the view as a set.
    constexpr std::size_t copies_of_a_parameter = 6;
    std::size_t bytes = sizeof(Subject) + condition.size() + order_by.size();
    for (const Parameter& parameter : parameters) {
        bytes += sizeof parameter + copies_of_a_parameter * parameter.data.size();
    }
    return bytes + listed_names.size() * sizeof(std::string) +
           (listed ? listed->size() * sizeof(Entity) : 0);
}

bool Subject::is_namesake_of(const Subject& other) const noexcept {
    return listed_names == other.listed_names && condition == other.condition &&
           order_by == other.order_by && parameters == other.parameters &&
           (named != other.named || (!listed_names.empty() && listed != other.listed));
}

void Subject::rename(const std::map<std::string, std::string>& new_names, const Catalog& catalog) {
    const auto update = [&](std::string& name) {
        const auto found = new_names.find(name);
        if (found == new_names.end()) {
            return;
        }
        // To a token that may not read it under its new name, it is no longer defined.
        const Component* renamed = catalog.try_find(found->second);
        if (rights->read.all || (renamed != nullptr && rights->reads(*renamed))) {
            name = found->second;
        }
    };
    for (auto* list : {&all_of, &none_of, &required, &optional}) {
        std::ranges::for_each(*list, update);
    }
    std::ranges::for_each(ranges, update, &Range::component);
}

}  // namespace ecsd::watch
