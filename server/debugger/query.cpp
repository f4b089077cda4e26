#include "debugger/query.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "expressions/expression_lexer.hpp"

namespace ecsd::debugger {
namespace {

/// No field holds it: requests have their pending handles replaced.
constexpr Entity nobody = pending_entity(0);

/// Makes each test of a component that is still to be defined false.
void drop_undefined(Condition& condition, const Catalog& defined) {
    const bool is_test = condition.is_test();
    const bool has_right = condition.kind == Condition::Kind::compare;
    if (is_test && (!defined.contains(condition.left.component) ||
                    (has_right && !defined.contains(condition.right.component)))) {
        condition = {.kind = Condition::Kind::any};
    }
    for (std::size_t i = 0; !is_test && i < condition.children.size(); ++i) {
        drop_undefined(condition.children[i], defined);
    }
}

/// Adds a test to `all` for each component in `--with` or `--without`.
Result<void> add_terms(Condition& all, const Catalog& catalog,
                       const std::vector<std::string>& lists, bool is_negated) {
    const std::string_view flag = is_negated ? "--without" : "--with";
    for (const std::string_view list : lists) {
        const auto names = split(list, ", ");
        if (names.empty()) {
            return failure(ErrorCode::invalid_argument, "{}: {} names no component", flag,
                           in_quotes(list));
        }
        for (const auto name : names) {
            const auto component = catalog.find(name);
            if (!component || (*component)->recipe) {
                return failure(ErrorCode::invalid_argument, "{}: {}", flag,
                               component
                                   ? (*component)->name + " is a template, which no entity has"
                                   : component.error().message);
            }
            const Condition has{.kind = Condition::Kind::has, .left = {(*component)->id}};
            all.children.push_back(
                is_negated ? Condition{.kind = Condition::Kind::negation, .children = {has}} : has);
        }
    }
    return {};
}

std::vector<Entity> in_order(std::vector<Entity> entities) {
    std::ranges::sort(entities);
    entities.erase(std::ranges::unique(entities).begin(), entities.end());
    return entities;
}

}  // namespace

std::vector<std::string> Query::entities_in(const FindOptions& options) {
    std::vector<std::string> texts;
    if (options.entity) {
        texts.push_back(*options.entity);
    }
    if (const auto tokens = tokenize(options.where.value_or(""))) {
        for (const auto& token : *tokens) {
            if (token.kind == Token::Kind::quoted) {
                texts.push_back(token.text);
            }
        }
    }
    return texts;
}

Result<void> Query::prepare() {
    std::optional<Error> unknown_name;
    const auto note_name = [&](std::string_view name) -> Result<Entity> {
        if (holders_.contains(name)) {
            return nobody;
        }
        const auto holders = survey_.entities(std::string{name});
        if (!holders) {
            unknown_name = holders.error();
            return holders.error();
        }
        holders_.emplace(name, holder_of(world_, name));
        for (const Entity holder : *holders) {
            referrers_.try_emplace(holder);
        }
        return nobody;
    };
    bool ever_resolves = false;
    std::optional<Error> refusal;
    survey_.for_each_catalog([&](const Catalog& catalog) {
        const auto condition = parse(survey_.with_later_definitions(catalog), note_name);
        ever_resolves = ever_resolves || condition;
        if (!condition && (!refusal || refusal->code == ErrorCode::invalid_argument)) {
            refusal = Error{unknown_name ? unknown_name->code : ErrorCode::invalid_argument,
                            condition.error().message};
        }
    });
    return ever_resolves || !refusal ? Result<void>{} : *refusal;
}

Result<Condition> Query::parse(const Catalog& catalog, const EntityByName& entity_by_name) const {
    Condition all{.kind = Condition::Kind::all};
    ECSD_TRY(add_terms(all, catalog, options_.with, false));
    ECSD_TRY(add_terms(all, catalog, options_.without, true));
    if (options_.where) {
        auto where = parse_condition(*options_.where, catalog, entity_by_name);
        ECSD_TRY(where);
        all.children.push_back(std::move(*where));
    }
    return all;
}

void Query::find_handle_fields(const Condition& condition, const Operand* collection) {
    if (condition.kind == Condition::Kind::within && condition.left.type == FieldType::uint64) {
        handle_fields_.push_back({(collection != nullptr ? *collection : condition.left).component,
                                  condition.left.offset, collection != nullptr});
    }
    for (const auto& child : condition.children) {
        find_handle_fields(
            child, condition.kind == Condition::Kind::contains ? &condition.left : collection);
    }
}

void Query::build_filter() {
    auto parsed = parse(catalog_, [&](std::string_view name) -> Result<Entity> {
        const Entity holder = holder_of(world_, name);
        return holder ? holder : nobody;
    });
    auto condition = parsed ? std::move(*parsed) : Condition{.kind = Condition::Kind::any};
    id_bound_ = world_.catalog().id_bound();
    drop_undefined(condition, world_.catalog());
    handle_fields_.clear();
    if (!holders_.empty()) {
        find_handle_fields(condition, nullptr);
    }
    filter_.emplace(world_).set_condition(std::move(condition));
}

void Query::note_references(Entity entity) {
    const auto note = [&](const std::byte* field) {
        if (const auto found = referrers_.find(load<Entity>(field)); found != referrers_.end()) {
            found->second.insert(entity);
        }
    };
    for (const auto& [component, offset, is_in_elements] : handle_fields_) {
        const auto* cell =
            world_.entities().contains(entity) ? world_.cell(entity.slot, component) : nullptr;
        if (cell != nullptr && is_in_elements) {
            const auto elements = world_.collections().elements(world_.shape(component), cell);
            for (std::uint32_t i = 0; i < elements.size(); ++i) {
                note(elements.at(i) + offset);
            }
        } else if (cell != nullptr) {
            note(cell + offset);
        }
    }
}

std::vector<Entity> Query::catch_up() {
    std::vector<Entity> affected;
    bool is_outdated = id_bound_ != world_.catalog().id_bound();
    for (auto& [name, holder] : holders_) {
        const Entity now = holder_of(world_, name);
        if (now == holder) {
            continue;
        }
        is_outdated = true;
        for (const Entity either : {std::exchange(holder, now), now}) {
            if (const auto found = referrers_.find(either); found != referrers_.end()) {
                affected.insert(affected.end(), found->second.begin(), found->second.end());
            }
        }
    }
    if (is_outdated) {
        build_filter();
    }
    return affected;
}

void Query::test(std::span<const Entity> entities, std::vector<Entity>& matches) const {
    auto unlimited = world::Budget::unlimited();
    world::RowMarks marks;
    while (!entities.empty()) {
        if (!world_.entities().contains(entities.front())) {
            entities = entities.subspan(1);
            continue;
        }
        const auto run = world_.first_run(entities);
        filter_->test(run, unlimited, marks);
        for (std::uint32_t i = 0; i < run.count; ++i) {
            if (marks[i] != 0) {
                matches.push_back(entities[i]);
            }
        }
        entities = entities.subspan(run.count);
    }
}

std::vector<Entity> Query::matches_of_the_one_entity() const {
    const Entity entity =
        parse_entity(*options_.entity).value_or(holder_of(world_, *options_.entity));
    std::vector<Entity> matches;
    test({&entity, 1}, matches);
    return matches;
}

std::vector<Entity> Query::all_matches() {
    catalog_ = survey_.with_later_definitions(world_.catalog());
    for (auto& [name, holder] : holders_) {
        holder = holder_of(world_, name);
    }
    build_filter();
    if (options_.entity) {
        return matches_of_the_one_entity();
    }
    if (!handle_fields_.empty()) {
        world_.entities().for_each(
            [&](Entity entity, world::Location) { note_references(entity); });
    }
    std::vector<Entity> matches;
    auto unlimited = world::Budget::unlimited();
    filter_->for_each_run(unlimited, [&](const world::Run& run) {
        for (const auto slot : std::span{run.table->slots(run.row), run.count}) {
            matches.push_back(world_.entities().handle_at(slot));
        }
        return true;
    });
    return in_order(std::move(matches));
}

std::vector<Entity> Query::new_matches(std::span<const Entity> touched) {
    const auto affected = catch_up();
    if (options_.entity) {
        return matches_of_the_one_entity();
    }
    for (const Entity entity : touched) {
        note_references(entity);
    }
    std::vector<Entity> matches;
    test(touched, matches);
    test(affected, matches);
    return in_order(std::move(matches));
}

}  // namespace ecsd::debugger
