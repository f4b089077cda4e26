#include "server/restore/restoring_realm.hpp"

#include <memory_resource>
#include <string_view>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "replay/family_reader.hpp"
#include "support/catch.hpp"
#include "wire/restoration_codec.hpp"

namespace ecsd::test {
namespace {

struct NoHost : commands::Host {
    Result<void> run(commands::Context& /*context*/, commands::HostCommand /*command*/) override {
        return failure(ErrorCode::unknown, "a restore needs no host");
    }
};

Frame restore_frame(const Wish& wish, std::uint64_t number, bool is_retry = false) {
    FrameBuilder frame(std::pmr::new_delete_resource());
    auto& builder = frame.builder();
    const wire::Handle handle{wish.entity.slot, wish.entity.generation};
    const auto restore =
        wire::CreateRestoreDirect(builder, &handle, wish.name.c_str(),
                                  std::to_string(wish.at).c_str(), wish.take_back, wish.dry_run);
    const std::vector commands{
        wire::CreateCommand(builder, wire::Action::Restore, restore.Union())};
    return frame.finish(
        wire::CreateRequestDirect(builder, number, &commands, false, nullptr, nullptr, is_retry));
}

Restoration report_in(const commands::Frames& reply) {
    const auto& results = *reply.front().message().body_as_Reply()->results();
    return decode_restoration(*results.Get(0)->output_as_Restoration());
}

}  // namespace

Result<commands::PastFamily> RestoringRealm::read_past(const Wish& wish) {
    settle();
    const auto frame = restore_frame(wish, last_restore + 1);
    const auto question = restorer_.question({.frames = {&frame, 1}}).value().encode();
    const replay::Recording recording(journal::Archive::open(disk).value(),
                                      [](std::string_view warning) { FAIL(warning); });
    const auto family = replay::read_family(recording, commands::FamilyQuestion::decode(question));
    ECSD_TRY(family);
    return commands::PastFamily::decode(family->encode());
}

Result<Restoration> RestoringRealm::apply(const Wish& wish, const commands::PastFamily& family) {
    const auto before = fingerprint();
    const auto frame = restore_frame(wish, ++last_restore);
    NoHost host;
    const auto outcome = restorer_.execute(
        {.frames = {&frame, 1}, .client_name = "support", .client_id = id}, family, host);
    const auto after = fingerprint();
    REQUIRE((after == before || !(outcome.refusal || wish.dry_run)));
    if (outcome.refusal) {
        return *outcome.refusal;
    }
    return report_in(outcome.reply);
}

Result<Restoration> RestoringRealm::try_restore(const Wish& wish) {
    const auto family = read_past(wish);
    ECSD_TRY(family);
    return apply(wish, *family);
}

Restoration RestoringRealm::restore(const Wish& wish) {
    const auto report = try_restore(wish);
    require_accepted(report ? std::nullopt : std::optional{report.error()});
    return *report;
}

Restoration RestoringRealm::retry(const Wish& wish, std::uint64_t number) {
    const auto frame = restore_frame(wish, number, true);
    REQUIRE_FALSE(restorer_.question(
        {.frames = {&frame, 1}, .client_id = id, .resumed_at = Sequence{wish.at}}));
    return report_in(execute({&frame, 1}, Sequence{wish.at}));
}

std::string outcomes(const Restoration& report) {
    std::string text;
    for (const auto& entity : report.entities) {
        text += fmt::format("{}{}{}", text.empty() ? "" : " ", to_string(entity.outcome),
                            entity.taken_back ? "(taken back)" : "");
    }
    return text;
}

std::string remarks(const Restoration& report) {
    std::string text;
    for (const auto& remark : report.remarks) {
        text += fmt::format("{} {} {} {}; ", to_string(remark.kind), to_string(remark.entity),
                            remark.component, to_string(remark.other));
    }
    return text;
}

}  // namespace ecsd::test
