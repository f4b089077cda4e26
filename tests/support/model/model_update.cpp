// The rules of docs/reference/updates.md.

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "support/model/model_evaluation.hpp"
#include "support/model/model_execution.hpp"
#include "support/model/model_rules.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

/// What one target adds to another entity, or takes from it.
struct Transfer {
    const Statement* statement;
    Entity receiver;
    std::vector<Scalar> amounts;
};

std::uint8_t* number_in(Row& row, const Expression& field, std::uint32_t part) {
    return &row.values.at(field.component).at(field.field.offset + part * field.field.size());
}

/// Whether a field cannot hold a result that is out of its bounds.
bool is_cut(const World& world, const Expression& field, std::uint32_t part, const Scalar& result) {
    const auto offset = field.field.offset + part * field.field.size();
    for (const FieldRule& rule : rules_in(world.components[field.component], 0)) {
        if (rule.is_bounded && is_integer(rule.field.type) && offset >= rule.field.offset &&
            offset < rule.field.offset + rule.field.size() && !rule.allows(result.number())) {
            std::array<std::uint8_t, sizeof(std::uint64_t)> stored{};
            result.store(rule.field.type, stored.data());
            return !std::is_eq(Scalar::load(rule.field.type, stored.data()) <=> result);
        }
    }
    return false;
}

/// Does a target's own assignments, and notes the others. Gives the dead ends that it met.
Handles carry_out(const Execution& execution, const Update& command, std::size_t place, Row& row,
                  std::vector<Transfer>& transfers, bool& cuts) {
    Evaluation evaluation(execution.world, execution.planned, row, place);
    for (const Statement& statement : command.meaning) {
        const auto& [target, value] = statement;
        const bool is_own = target.through.empty();
        const bool is_number = target.sort == Sort::number;
        const auto arithmetic = is_number ? arithmetic_of({&target, &value}) : Arithmetic::whole;
        const auto known = evaluation.dead_ends.size();
        std::vector<Scalar> numbers;
        numbers.reserve(target.width);
        for (std::uint32_t part = 0; part < target.width; ++part) {
            numbers.push_back(
                is_number ? evaluation.number(is_own ? value : value.operands[1], arithmetic, part)
                          : evaluation.value(value));
        }
        evaluation.value(target);
        if (evaluation.dead_ends.size() > known) {
            continue;  // A server may name any cause, so the others are wanted too.
        }
        for (std::uint32_t part = 0; is_own && part < target.width; ++part) {
            cuts |= is_cut(execution.world, target, part, numbers[part]);
            numbers[part].store(target.field.type, number_in(row, target, part));
        }
        if (!is_own) {
            transfers.push_back(
                {&statement, evaluation.value(target.through.front()).handle(), numbers});
        }
    }
    return evaluation.dead_ends;
}

void receive(const World& world, const Transfer& transfer, Row& row, bool& cuts) {
    const auto& [target, value] = *transfer.statement;
    const auto arithmetic = arithmetic_of({&target, &value});
    for (std::uint32_t part = 0; part < target.width; ++part) {
        std::uint8_t* bytes = number_in(row, target, part);
        const Scalar before = rounded(Scalar::load(target.field.type, bytes), arithmetic);
        const Scalar after = operate(value.how, arithmetic, before, transfer.amounts[part]);
        cuts |= is_cut(world, target, part, after);
        after.store(target.field.type, bytes);
    }
}

}  // namespace

Answer run_update(Execution& execution, const Update& command) {
    require(!command.meaning.empty(), ErrorCode::invalid_expression);
    for (const Statement& statement : command.meaning) {
        execution.check(statement.target);
        execution.check(statement.value);
    }
    const bool is_filter = std::holds_alternative<Filter>(command.target);
    if (!is_filter && !command.skip) {
        // A pending handle that is wrong refuses at once, but a server may meet these before it.
        using enum ErrorCode;
        execution.other_faults = {null_handle, stale_handle, unissued_handle, missing_component};
    }
    Answer answer;
    const auto targets = execution.resolve(command.target, true, {}, answer);
    execution.other_faults.clear();

    // The world stays as it was until all targets are done.
    std::map<Entity, Row> drafts;
    const auto draft_of = [&](Entity entity) -> Row& {
        return drafts.try_emplace(entity, execution.world.entities.at(entity)).first->second;
    };
    std::multimap<std::uint32_t, Transfer> by_slot;
    std::set<ErrorCode> faults;
    bool cuts = false;
    for (const auto& target : targets) {
        Row row = draft_of(target.entity);
        std::vector<Transfer> transfers;
        std::set<ErrorCode> causes;
        bool cuts_own = false;
        for (const Entity entity :
             carry_out(execution, command, target.index, row, transfers, cuts_own)) {
            const auto code = execution.fault(entity, {});
            causes.insert(code == no_fault ? ErrorCode::missing_component : code);
        }
        if (causes.empty()) {
            draft_of(target.entity) = std::move(row);
            for (const Transfer& transfer : transfers) {
                by_slot.emplace(target.entity.slot, transfer);
            }
            cuts |= cuts_own;
            ++answer.count;
        } else if (!is_filter) {
            faults.insert(causes.begin(), causes.end());
            Execution::pass_over(target, causes.size() == 1 ? *causes.begin() : any_cause, true,
                                 answer);
        }
    }
    if (!command.skip && !answer.skipped.empty()) {
        for (const Skip& skip : answer.skipped) {
            faults.insert(skip.code);
        }
        faults.erase(any_cause);
        execution.other_faults = faults;
        require(false, *faults.begin());
    }
    for (const auto& [slot, transfer] : by_slot) {
        receive(execution.world, transfer, draft_of(transfer.receiver), cuts);
    }
    require(!cuts, ErrorCode::out_of_bounds);
    for (auto& [entity, row] : drafts) {
        if (row != execution.world.entities.at(entity)) {
            execution.edit(entity) = std::move(row);
        }
    }
    execution.may_have_changed |= answer.count > 0;
    return answer;
}

}  // namespace ecsd::model
