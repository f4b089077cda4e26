#include "debugger/searches/query.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "debugger/inquiry.hpp"
#include "expressions/compiler.hpp"
#include "expressions/syntax/lexer.hpp"
#include "types/parameters.hpp"

namespace ecsd::debugger {
namespace {

using expressions::Node;
using expressions::Op;

/// It is never alive, since its slot is past any world's and its generation is even.
constexpr Entity nobody{UINT32_MAX, pending_generation - 2};

/// Adds a test to `all` for each component in `--with` or `--without`.
Result<void> add_terms(query::Expression& all, const Catalog& catalog,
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
            if (!component) {
                return at_place(flag, component.error());
            }
            if ((*component)->recipe) {
                return failure(ErrorCode::invalid_argument,
                               "{}: {} is a template, which no entity has", flag,
                               (*component)->name);
            }
            expressions::append(all, {.op = Op::has, .component = (*component)->id});
            if (is_negated) {
                expressions::append(all, {.op = Op::negation, .arity = 1});
            }
            expressions::append(all, {.op = Op::both, .arity = 2});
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

std::vector<std::string> Query::entities_in(const Search& search) {
    std::vector<std::string> texts;
    if (search.entity) {
        texts.push_back(*search.entity);
    }
    const std::string where = search.where.value_or("");
    if (const auto tokens = expressions::tokenize({expressions::Role::condition, where})) {
        for (const auto& token : *tokens) {
            if (token.kind == expressions::Token::Kind::quoted) {
                texts.push_back(token.text);
            }
        }
    }
    for (const Parameter& parameter : search.params) {
        if (parameter.as_typed) {
            texts.push_back(*parameter.as_typed);
        }
        for (std::size_t i = 0; parameter.is_text && i < value_count(parameter); ++i) {
            texts.emplace_back(value_at(parameter, i));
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
        if (!condition && (!refusal || is_bad_input(*refusal))) {
            refusal = unknown_name ? Error{unknown_name->code, condition.error().message}
                                   : survey_.sight().refusal_for(condition.error());
        }
    });
    return ever_resolves || !refusal ? Result<void>{} : *refusal;
}

Result<query::Expression> Query::parse(const Catalog& catalog,
                                       const expressions::EntityByName& entity_by_name) const {
    query::Expression all{{.op = Op::constant, .bits = {1, 0}}};
    ECSD_TRY(add_terms(all, catalog, search_.with, false));
    ECSD_TRY(add_terms(all, catalog, search_.without, true));
    if (search_.where) {
        const auto where = expressions::compile({expressions::Role::condition, *search_.where},
                                                {catalog, entity_by_name, search_.params});
        ECSD_TRY(where);
        if (std::ranges::count(*where, expressions::Source::name, &Node::source) > 0) {
            ECSD_TRY(survey_.sight().check_names("@name"));
        }
        all.insert(all.end(), where->begin(), where->end());
        expressions::append(all, {.op = Op::both, .arity = 2});
    }
    return all;
}

void Query::build_filter() {
    auto parsed = parse(catalog_, [&](std::string_view name) -> Result<Entity> {
        const Entity holder = holder_of(world_, name);
        return holder ? holder : nobody;
    });
    auto condition = parsed ? std::move(*parsed) : query::Expression{{.op = Op::constant}};
    id_bound_ = world_.catalog().id_bound();
    handle_fields_.clear();
    must_sweep_ = reads_time_ = false;
    for (const Node& node : condition) {
        const bool is_in_struct = node.source == expressions::Source::field ||
                                  node.source == expressions::Source::element;
        const bool is_handle = !holders_.empty() && node.type == expressions::Type::handle;
        if (node.op == Op::within && node.stored == FieldType::handle && is_in_struct &&
            !holders_.empty() && world_.catalog().contains(node.component)) {
            handle_fields_.push_back(
                {node.component, node.offset, node.source == expressions::Source::element});
        }
        reads_time_ |= node.source == expressions::Source::ttl;
        must_sweep_ |= reads_time_ || node.looks_elsewhere() || is_handle ||
                       (node.stored == FieldType::handle && !is_in_struct && !holders_.empty());
    }
    filter_.emplace(world_, now_).set_condition(std::move(condition));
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
    bool is_outdated = reads_time_ || id_bound_ != world_.catalog().id_bound();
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
    std::vector<Entity> live;
    std::ranges::copy_if(entities, std::back_inserter(live),
                         [&](Entity entity) { return world_.entities().contains(entity); });
    auto unlimited = world::Budget::unlimited();
    filter_->test_each(live, unlimited, [&](Entity entity, bool is_match) {
        matches.insert(matches.end(), is_match ? 1 : 0, entity);
    });
}

std::vector<Entity> Query::matches_of_the_one_entity() const {
    const Entity entity =
        parse_entity(*search_.entity).value_or(holder_of(world_, *search_.entity));
    std::vector<Entity> matches;
    test({&entity, 1}, matches);
    return matches;
}

std::vector<Entity> Query::all_matches(world::WorldTime now) {
    now_ = now;
    catalog_ = survey_.with_later_definitions(world_.catalog());
    for (auto& [name, holder] : holders_) {
        holder = holder_of(world_, name);
    }
    build_filter();
    if (search_.entity) {
        return matches_of_the_one_entity();
    }
    if (!handle_fields_.empty()) {
        world_.entities().for_each(
            [&](Entity entity, world::Location) { note_references(entity); });
    }
    return sweep();
}

std::vector<Entity> Query::sweep() const {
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

std::vector<Entity> Query::new_matches(std::span<const Entity> touched, world::WorldTime now) {
    now_ = now;
    const auto affected = catch_up();
    if (search_.entity) {
        return matches_of_the_one_entity();
    }
    if (must_sweep_) {
        return sweep();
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
