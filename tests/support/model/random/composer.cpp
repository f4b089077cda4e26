// The parts of Composer that make whole texts.

#include "support/model/random/composer.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ecsd::model {

Composer::Composer(Choices& choices)
    : choose_(choices),
      random_(choices.random),
      reach_(random_.one_in(2) ? Reach::anything : Reach::own_components) {}

Update Composer::assignments(std::optional<std::size_t> targets) {
    is_update_ = true;
    reach_ = random_.one_in(3) ? Reach::plain_arithmetic : reach_;
    targets_ = reach_ == Reach::anything ? targets : std::nullopt;
    Update update;
    for (int left = 1 + random_.below(reach_ == Reach::anything ? 3 : 2); left > 0; --left) {
        if (reach_ != Reach::plain_arithmetic || random_.one_in(2)) {
            add_statement(update);
            continue;
        }
        // The same choices again, for x, y and z.
        const auto start = random_;
        const auto focus = focus_;
        for (shift_ = 0; *shift_ < 3; ++*shift_) {
            random_ = start;
            focus_ = focus;
            add_statement(update);
        }
        shift_.reset();
    }
    if (update.meaning.empty() || choose_.blunder() || choose_.blunder()) {
        return {.assignments = random_.pick(std::array{"", "1 = 2", "(", "Health.hp % 2"})};
    }
    update.parameters = parameters;
    return update;
}

void Composer::add_statement(Update& update) {
    const auto reach = std::exchange(reach_, std::min(reach_, Reach::own_components));
    const auto field = read(
        [&](const Expression& each) {
            return each.kind == Kind::field && each.path.empty() && (!shift_ || each.width == 1) &&
                   (each.sort == Sort::number || reach != Reach::plain_arithmetic);
        },
        0);
    reach_ = reach;
    if (!field) {
        return;
    }
    Statement statement{*field};
    auto& [target, value] = statement;
    const int depth = random_.below(4);
    const auto spread = [&] { return random_.one_in(3) ? 1 : target.width; };
    std::string sign = "=";
    if (target.sort != Sort::number) {
        value = target.sort == Sort::truth && random_.one_in(2) ? test(depth) : like(target, depth);
    } else if (random_.one_in(3)) {
        const auto width = spread();
        value = number(width, depth,
                       target.width == 1 ? Lists::per_target
                       : width > 1       ? Lists::vector
                                         : Lists::unclear);
    } else {
        const auto how = random_.below(4U);
        const bool is_sum = how < 2;
        if (is_sum && reach_ == Reach::anything && random_.one_in(2)) {
            target = elsewhere(target, 1);
        }
        const auto width = is_sum ? target.width : spread();
        const auto lists = width == 1 ? Lists::per_target : is_sum ? Lists::vector : Lists::unclear;
        value = operated(static_cast<Operator>(how), {target, number(width, depth, lists)});
        sign = std::array{" += ", "-=", " *=", "/= "}.at(how);
    }
    update.assignments +=
        target.text + sign + operand(sign == "=" ? value : value.operands[1], either);
    update.assignments += random_.pick(std::array{"; ", "\n", ";\r\n"});
    update.meaning.push_back(std::move(statement));
}

Expression Composer::key() {
    const auto id = choose_.component_id();
    if (choose_.components[id].kind == ComponentKind::tag && random_.one_in(2)) {
        return presence(id, 1);
    }
    return subject(random_.one_in(2) ? 0 : random_.below(3));
}

Terms Composer::order() {
    Terms terms;
    for (int left = 1 + random_.below(3); left > 0; --left) {
        const Term& term = terms.meaning.emplace_back(Term{key(), random_.one_in(2)});
        terms.text += operand(term.value, either);
        terms.text += term.descends ? " desc" : random_.pick(std::array{"", " ASC"});
        terms.text += left > 1 ? ", " : "";
    }
    terms.parameters = parameters;
    return terms;
}

Terms Composer::keys() {
    std::vector<Expression> values(random_.below(4U));
    std::ranges::generate(values, [&] { return key(); });
    return listed(std::move(values), "k");
}

Terms Composer::aggregates() {
    std::vector<Expression> values(random_.below(4U));
    std::ranges::generate(values, [&] {
        const auto which = random_.below(5U);
        const auto kind = static_cast<Kind>(static_cast<unsigned>(Kind::count) + which);
        const char* name = std::array{"count", "sum", "AVG", "min", "max"}.at(which);
        if (kind == Kind::count && random_.one_in(3)) {
            return call(kind, Sort::number, name, {});
        }
        const Expression argument = kind == Kind::sum || kind == Kind::average
                                        ? number(1, random_.below(3), Lists::unclear)
                                        : key();
        auto aggregate =
            call(kind, kind >= Kind::least ? argument.sort : Sort::number, name, {argument});
        aggregate.field = argument.field;
        return aggregate;
    });
    return listed(std::move(values), "a");
}

Terms Composer::listed(std::vector<Expression> values, const char* prefix) {
    Terms terms{.parameters = parameters};
    for (Expression& each : values) {
        terms.text += (terms.text.empty() ? "" : ",\n") + each.text;
        std::string name = each.text;
        if (!terms.meaning.empty() || random_.one_in(2)) {
            name = prefix + std::to_string(terms.meaning.size());
            terms.text += " as " + name;
        }
        terms.meaning.push_back({std::move(each), false, name});
    }
    return terms;
}

std::string Composer::component_name(std::uint32_t id) {
    const Component& component = choose_.components[id];
    return component.short_name.empty() || random_.one_in(3) ? component.name
                                                             : component.short_name;
}

std::string Composer::operand(const Expression& part, int least) {
    return part.binding < least || random_.one_in(12) ? '(' + part.text + ')' : part.text;
}

Expression Composer::call(Kind kind, Sort sort, const char* name,
                          std::vector<Expression> operands) {
    Expression result{.kind = kind, .sort = sort, .binding = primary};
    for (const Expression& part : operands) {
        result.text += (result.text.empty() ? "" : ", ") + operand(part, either);
        result.width = std::max(result.width, part.width);
    }
    result.text = std::string(name) + '(' + result.text + ')';
    result.operands = std::move(operands);
    return result;
}

}  // namespace ecsd::model
