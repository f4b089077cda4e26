#include "repair_command.hpp"

#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "findings.hpp"
#include "replay/fork.hpp"
#include "replay/player.hpp"
#include "replay/salvage.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd {
namespace {

std::string describe_loss(const replay::Salvage& found) {
    const auto kept = number(found.ledger.sequence);
    const auto newest = number(found.newest);
    if (newest == kept) {
        return found.is_end_known
                   ? "no change"
                   : fmt::format(
                         "any change after sequence {}; no file shows whether there was one", kept);
    }
    auto text = newest == kept + 1 ? fmt::format("sequence {}", newest)
                                   : fmt::format("sequence {} to {}", kept + 1, newest);
    text += fmt::format(" ({}, of which {} can be read but not applied)",
                        counted(newest - kept, "change"), found.stranded_changes);
    return found.is_end_known ? text : text + ", and any that came later";
}

void say_salvage(Findings& findings, const replay::Salvage& found, const RepairOptions& options) {
    for (const auto& damage : found.damage) {
        findings.say("damage: " + damage);
    }
    const auto& ledger = found.ledger;
    findings.say(fmt::format("kept: the world at sequence {} ({}), from {} and {} after it",
                             number(ledger.sequence), to_rfc_3339(ledger.time),
                             found.snapshot.empty() ? "the start" : found.snapshot,
                             counted(number(ledger.sequence) - number(found.start), "change")));
    findings.say("lost: " + describe_loss(found));
    for (const auto& label : found.lost_marks) {
        findings.say(fmt::format("lost: the moment of the mark {}", in_quotes(label)));
    }
    findings.say(fmt::format("not copied: history and marks, which stay in {}", options.directory));
    findings.say(
        fmt::format("new handles start at generation {}, so none that was lost comes to "
                    "mean another entity",
                    ledger.generation_floor | 1U));
}

}  // namespace

Result<ExitStatus> run_repair(const RepairOptions& options) {
    ECSD_TRY(replay::check_target(options.directory, options.into));
    const auto archive = replay::open_archive(options.directory);
    ECSD_TRY(archive);
    replay::OfflineStore store;
    const auto found = replay::salvage(*archive, store);
    ECSD_TRY(found);
    ECSD_TRY(replay::fork_world(options.into, store, found->ledger, archive->world()));
    Findings findings;
    say_salvage(findings, *found, options);
    findings.say_world_is_made(options.into);
    return findings.finish(store);
}

}  // namespace ecsd
