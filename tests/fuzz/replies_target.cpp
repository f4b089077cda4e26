// The input is both sides of a conversation. The requests say what the client expects, and the rest
// goes to its decoders. What they accept is then printed, as ecsctl would.

#include <map>

#include "base/failure.hpp"
#include "cpp/connection/greeting.hpp"
#include "cpp/log_backlog.hpp"
#include "cpp/replies/reply_decoder.hpp"
#include "fuzz/mutation/message_mutation.hpp"
#include "fuzz/reply_plan.hpp"
#include "fuzz/samples.hpp"
#include "json/json_parser.hpp"
#include "notation/description_json.hpp"
#include "notation/entity_listing.hpp"
#include "notation/remote_names.hpp"
#include "schema_file/schema_printer.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::fuzz {
namespace {

void print_rows(std::vector<Chunk> chunks, const std::vector<Component>& descriptions) {
    const auto listing = cli::EntityListing::of({.chunks = std::move(chunks)}, descriptions);
    if (!listing) {
        return;
    }
    listing->for_each([](const cli::ListedEntity& row) {
        std::string json;
        write_entity_json(json, row.entity, row.name, row.values, {}, row.ttl);
        invariant(parse_json(json).has_value(), "an entity is printed as valid JSON");
        return true;
    });
}

void print_descriptions(const std::vector<Component>& descriptions) {
    if (const auto catalog = cli::catalog_of(descriptions)) {
        cli::print_schema(*catalog, catalog->all());
        for (const Component* component : catalog->all()) {
            invariant(parse_json(cli::description_json(*catalog, *component)).has_value(),
                      "a description is printed as valid JSON");
        }
    }
}

void print_update(const RawWatchUpdate& update) {
    std::vector<Component> descriptions;
    for (const auto& [id, component] : *update.components) {
        descriptions.push_back(component);
    }
    std::vector<Chunk> chunks;
    for (const auto& part : update.parts) {
        // A typed watch has blanks in place of the columns that were not sent.
        std::erase_if(chunks.emplace_back(part.chunk).columns,
                      [](const RawColumn& column) { return column.revision == 0; });
    }
    print_rows(std::move(chunks), descriptions);
}

class Listener {
public:
    Result<void> take(Frame frame) {
        const auto& message = frame.message();
        if (const auto* request = message.body_as_Request()) {
            note(*request);
        } else if (const auto* welcome = message.body_as_Welcome()) {
            ECSD_TRY(detail::decode_welcome(*welcome));
        } else if (const auto* error = message.body_as_Error()) {
            return detail::decode_error(*error);
        } else if (const auto* table = message.body_as_LogLines()) {
            LogLines lines;
            ECSD_TRY(detail::OutputDecoder(frame.size()).decode(*table, lines));
            log_.add(std::move(lines));
        } else if (message.body_as_Reply() != nullptr) {
            return take_reply(std::move(frame));
        } else if (message.body_as_WatchUpdate() != nullptr) {
            return take_update(std::move(frame));
        }
        return {};
    }

private:
    void note(const wire::Request& request) {
        for (const auto* command : elements(request.commands())) {
            plan_command(*command, reply_.plan());
            if (const auto* watch = command->action_as_Watch()) {
                watches_.erase(watch->id());
                watches_.try_emplace(watch->id(), plan_watch(*watch), watch->resume() != nullptr);
            }
        }
    }

    Result<void> take_reply(Frame frame) {
        ECSD_TRY(reply_.add({nullptr, std::move(frame)}));
        for (auto& [command, chunk] : reply_.take_chunks()) {
            print_rows({std::move(chunk)}, sample_world().descriptions);
        }
        if (!reply_.done()) {
            return {};
        }
        for (const auto& [count, skipped, output] : reply_.outcomes()) {
            if (const auto* chunks = std::get_if<std::vector<Chunk>>(&output)) {
                print_rows(*chunks, sample_world().descriptions);
            } else if (const auto* descriptions = std::get_if<std::vector<Component>>(&output)) {
                print_descriptions(*descriptions);
            }
        }
        reply_ = {};
        return {};
    }

    Result<void> take_update(Frame frame) {
        const auto found = watches_.find(frame.message().body_as_WatchUpdate()->id());
        if (found == watches_.end()) {
            return {};
        }
        const auto arrival = found->second.add(
            {nullptr, std::move(frame)}, {.is_replay = found->first > 2, .max_bytes = mebibyte});
        ECSD_TRY(arrival);
        if (*arrival && **arrival) {
            print_update(***arrival);
        } else if (*arrival) {
            watches_.erase(found);
        }
        return {};
    }

    detail::ReplyDecoder reply_;
    std::map<std::uint32_t, detail::UpdateDecoder> watches_;
    detail::LogBacklog log_;
};

bool run_replies(std::string_view input) {
    Listener listener;
    bool is_accepted = true;
    for (const auto& bytes : split_frames(input)) {
        auto frame = verified_frame(bytes);
        if (!frame || !listener.take(std::move(*frame))) {
            // A client would close. Starting afresh lets the later frames count too.
            listener = {};
            is_accepted = false;
        }
    }
    return is_accepted;
}

/// Without the few in which the world's components change, or that are too large.
Inputs reply_seeds() {
    Inputs seeds;
    const auto talks = sample_conversations();
    for (const auto& talk : talks) {
        Rig rig(sample_world().files);
        std::string both;
        for (const auto& bytes : split_frames(talk)) {
            if (verified_frame(bytes)->message().body_as_Hello() != nullptr) {
                rig.connect();
            }
            rig.tick();
            both += bytes + rig.exchange(bytes);
        }
        if (both.size() <= max_input_bytes && run_replies(both)) {
            seeds.push_back(std::move(both));
        }
    }
    invariant(seeds.size() + 4 >= talks.size(), "the client accepts what the server says");
    return seeds;
}

}  // namespace

Target replies_target() {
    return {"replies", reply_seeds, mutate_frames, run_replies};
}

}  // namespace ecsd::fuzz
