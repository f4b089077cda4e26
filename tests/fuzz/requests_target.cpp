// The input is what clients send to a server that holds the sample world.

#include "fuzz/mutation/message_mutation.hpp"
#include "fuzz/samples.hpp"
#include "support/watch_model/leaks.hpp"

namespace ecsd::fuzz {
namespace {

/// False if the server ended the connection.
bool check_answers(const Rig& rig, std::string_view sent) {
    bool goes_on = true;
    for (const auto& bytes : split_frames(sent)) {
        const auto frame = verified_frame(bytes);
        invariant(frame || bytes.starts_with("HTTP/"), "the server sends valid frames");
        if (frame && rig.rights()) {
            const auto leak =
                test::leak_in(frame->message(), *rig.rights(), rig.store().world().catalog());
            invariant(leak.empty(), "a token is sent only what it may read");
        }
        goes_on = goes_on && frame && frame->message().body_as_Error() == nullptr;
    }
    return goes_on;
}

bool run_requests(std::string_view input) {
    Rig rig(sample_world().files);
    rig.require_tokens();
    const auto start = rig.store().sequence();
    auto sequence = start;
    auto hash = rig.hash();
    const auto note_world = [&] {
        if (sequence != rig.store().sequence()) {
            sequence = rig.store().sequence();
            hash = rig.hash();
        }
    };

    bool is_accepted = true;
    for (const auto& bytes : split_frames(input)) {
        const auto frame = verified_frame(bytes);
        if (frame && frame->message().body_as_Hello() != nullptr) {
            rig.connect();
        }
        rig.tick();
        note_world();
        const auto refused = rig.service().counters.refused;
        is_accepted = check_answers(rig, rig.exchange(bytes)) && is_accepted;
        if (rig.service().counters.refused != refused) {
            invariant(rig.store().sequence() == sequence && rig.hash() == hash,
                      "a refused request changes nothing");
            rig.store().world().validate();
        }
    }
    if (rig.store().sequence() == start) {
        invariant(rig.hash() == hash, "a change takes a sequence number");
    } else {
        rig.stop_and_check();
    }
    return is_accepted;
}

}  // namespace

Target requests_target() {
    return {"requests", sample_conversations, mutate_frames, run_requests};
}

}  // namespace ecsd::fuzz
