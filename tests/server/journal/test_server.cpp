#include "server/journal/test_server.hpp"

#include <algorithm>

#include "wire/wire_view.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

std::pmr::memory_resource* heap() {
    return std::pmr::new_delete_resource();
}

template <class Action>
auto command_of(Builder& builder, flatbuffers::Offset<Action> action) {
    return wire::CreateCommand(builder, wire::ActionTraits<Action>::enum_value, action.Union());
}

const wire::ResultPart& result_of(const TestServer::Answer& answer) {
    REQUIRE(answer.is_given);
    REQUIRE(answer.error.value_or(Error{}).message.empty());
    return *answer.reply.front().message().body_as_Reply()->results()->Get(0);
}

/// The same on every run, and different at each start: a start follows a change to the disk.
std::uint64_t seed_for(const FakeDisk& disk) {
    std::uint64_t seed = 0;
    for (const auto& [name, bytes] : disk.files()) {
        seed = seed * 31 + std::hash<std::string>{}(name + bytes);
    }
    return seed;
}

}  // namespace

journal::Settings tiny_settings(journal::SyncMode sync) {
    return {.sync = sync,
            .max_unsynced_bytes = 6000,
            .segment_bytes = 1200,
            .least_compressed_bytes = 0,
            .reserve_bytes = 500,
            .spare_bytes = 256,
            .snapshot_bytes = 1000,
            .retain_bytes = 1,
            .generation_step = 6};
}

StoreClient::StoreClient(const commands::Limits& limits) : store(limits, heap(), heap()) {}

commands::Frames StoreClient::execute(std::span<const Frame> frames,
                                      std::optional<Sequence> resumed_at) {
    const commands::Request request{
        .frames = frames, .client_name = "test", .client_id = id, .resumed_at = resumed_at};
    return store.execute(request, *this).reply;
}

model::Reply StoreClient::run(const model::Request& request) {
    return model::decode(execute(model::encode(request, ++number_)));
}

void StoreClient::play(model::Player& player) {
    pass_tick(player);
    play_request(player);
}

void StoreClient::play_request(model::Player& player) {
    const auto reply = execute(player.next());
    if (const auto* error = reply.front().message().body_as_Reply()->error()) {
        REQUIRE(error->code() != wire::ErrorCode::DiskError);
        REQUIRE(error->code() != wire::ErrorCode::DiskFull);
    } else {
        const auto problem = player.check(reply);
        CAPTURE(problem);
        REQUIRE(problem.empty());
    }
}

void StoreClient::pass_tick(model::Player& player) {
    clock.advance(model::tick);
    player.set_time(store.clock().now());
    player.expire();
    store.expire();
}

model::Handles StoreClient::spawn(std::uint32_t count) {
    const auto reply = run({model::Spawn{count}});
    if (reply.error) {
        FAIL(reply.error->message);
    }
    return reply.answers.at(0).entities();
}

std::optional<Error> StoreClient::despawn(const model::Handles& handles) {
    return run({model::Despawn{handles}}).error;
}

model::Reply StoreClient::retry(std::uint64_t number, Sequence seen) {
    FrameBuilder frames(heap());
    auto& builder = frames.builder();
    const std::vector commands{command_of(builder, wire::CreateSpawn(builder, 1))};
    const auto frame = frames.finish(
        wire::CreateRequestDirect(builder, number, &commands, false, nullptr, nullptr, true));
    // A recalled reply leaves out the commands that only read, which `model::decode` refuses.
    model::Reply reply{.answers = {{}}};
    for (const Frame& part : execute({&frame, 1}, seen)) {
        const auto& body = *part.message().body_as_Reply();
        reply.sequence = body.sequence();
        if (body.error() != nullptr) {
            reply.error = Error{static_cast<ErrorCode>(body.error()->code())};
        }
        for (const auto* result : elements(body.results())) {
            // Those of a Pop have a column.
            const auto* rows = result->output_as_Rows();
            if (rows != nullptr && elements(rows->columns()).size() == 0) {
                for (const Entity entity : view(rows->handles())) {
                    reply.answers[0].rows.push_back({entity});
                }
            }
        }
    }
    return reply;
}

std::string StoreClient::hash() const {
    return world::state_hash(store.world());
}

Result<void> StoreClient::run(commands::Context& /*context*/, commands::HostCommand /*command*/) {
    return Error{ErrorCode::unsupported_feature, "the host has no such command"};
}

TestServer::TestServer(FakeDisk& fake_disk, const journal::Settings& settings,
                       const commands::Limits& limits, const FakeClock& start)
    : StoreClient(limits), disk(fake_disk) {
    clock = start;
    // Megabytes of zeros would take most of the tests' time.
    auto modest = settings;
    modest.reserve_bytes = std::min<std::uint64_t>(settings.reserve_bytes, 4 * kibibyte);
    modest.spare_bytes =
        settings.spare_bytes == journal::Settings{}.spare_bytes ? 0 : settings.spare_bytes;
    const auto random = std::make_shared<Random>(seed_for(disk));
    auto opened = journal::Journal::open(
        {disk, scheduler, log_, [this](const Error& error) { failures.push_back(error); },
         [this] { return clock.wall; }, [this] { return clock.steady += clock.each_reading; },
         [random] { return Id{random->bits(), random->bits()}; }},
        modest, store);
    if (opened) {
        journal_ = std::move(*opened);
    } else {
        refusal = opened.error();
    }
}

journal::Journal& TestServer::journal() const {
    if (refusal) {
        FAIL(refusal->message);
    }
    return *journal_;
}

void TestServer::settle() {
    journal().flush();
    scheduler.drain();
}

void TestServer::change() {
    spawn();
    settle();
}

void TestServer::change_and_snapshot() {
    spawn();
    const auto answer = snapshot();
    settle();
    result_of(*answer);
}

void TestServer::close() {
    REQUIRE(journal_);
    journal_->close().value();
}

template <class Build>
std::shared_ptr<const TestServer::Answer> TestServer::ask(Build build) {
    Builder builder;
    builder.Finish(command_of(builder, build(builder)));
    const auto answer = std::make_shared<Answer>();
    journal().admin().run(*flatbuffers::GetRoot<wire::Command>(builder.GetBufferPointer()), {},
                          *access::unrestricted(),
                          [answer](const Result<commands::HistoryAdmin::Output>& output) {
                              REQUIRE_FALSE(std::exchange(answer->is_given, true));
                              if (!output) {
                                  answer->error = output.error();
                                  return;
                              }
                              commands::ReplyWriter reply(1, heap(), world::Budget::unlimited());
                              (*output)(reply);
                              answer->reply = reply.finish({});
                          });
    return answer;
}

std::shared_ptr<const TestServer::Answer> TestServer::snapshot() {
    return ask([](Builder& builder) { return wire::CreateSnapshot(builder); });
}

std::shared_ptr<const TestServer::Answer> TestServer::mark(const std::string& label, bool keep) {
    return ask(
        [&](Builder& builder) { return wire::CreateMarkDirect(builder, label.c_str(), keep); });
}

std::shared_ptr<const TestServer::Answer> TestServer::unmark(const std::string& label) {
    return ask([&](Builder& builder) { return wire::CreateUnmarkDirect(builder, label.c_str()); });
}

std::vector<std::string> TestServer::begin_backup() {
    const auto answer = ask([](Builder& builder) { return wire::CreateBackup(builder); });
    settle();
    std::vector<std::string> names;
    for (const auto* file : *result_of(*answer).output_as_BackupFiles()->files()) {
        names.push_back(file->name()->str());
    }
    return names;
}

Files TestServer::read_backup(const std::vector<std::string>& names) {
    Files files;
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        auto& file = files[names[i]];
        for (bool has_more = true; has_more;) {
            const auto answer = ask(
                [&](Builder& builder) { return wire::CreateReadBackup(builder, i, file.size()); });
            settle();
            const auto& data = *result_of(*answer).output_as_Bytes()->data();
            file.append(reinterpret_cast<const char*>(data.data()), data.size());
            has_more = data.size() > 0;
        }
    }
    return files;
}

std::vector<std::string> TestServer::labels() const {
    std::vector<std::string> labels;
    const auto stats = journal().admin().stats();
    for (const auto& mark : stats->marks) {
        labels.push_back(mark.label);
    }
    return labels;
}

std::string TestServer::logged() const {
    std::string text;
    for (auto line = log_.ring().first_number(); line < log_.ring().next_number(); ++line) {
        text += log_.ring().at(line).text + "\n";
    }
    return text;
}

model::Handles spawned_by(const model::Request& request, const model::Reply& reply) {
    model::Handles handles;
    for (std::size_t i = 0; i < reply.answers.size(); ++i) {
        if (std::holds_alternative<model::Spawn>(request[i])) {
            const auto entities = reply.answers[i].entities();
            handles.insert(handles.end(), entities.begin(), entities.end());
        }
    }
    return handles;
}

std::vector<std::string> names_in(const Files& files, std::string_view prefix) {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : files) {
        if (name.starts_with(prefix)) {
            names.push_back(name);
        }
    }
    return names;
}

}  // namespace ecsd::test
