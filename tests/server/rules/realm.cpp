#include "server/rules/realm.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"

namespace ecsd::test {
namespace {

Files settled_files(Realm& realm) {
    realm.settle();
    return realm.disk.files();
}

}  // namespace

std::vector<Component> declared(const std::string& declarations) {
    return parsed(R"(include "ecsd.fbs"; namespace g; )" + declarations);
}

std::string relation(const std::string& name, const std::string& policy) {
    return fmt::format(R"(struct {} {{ to: ecsd_types.Handle (ecsd_relation: "{}"); }})", name,
                       policy);
}

Realm::Realm(const std::string& declarations, const commands::Limits& limits)
    : OwnDisk{FakeDisk()}, MigratingServer(own_disk, {.reserve_bytes = 0}, limits) {
    keep_warnings();
    must_run({model::Define{declared(declarations)}});
}

Realm::Realm(Realm& other)
    : OwnDisk{FakeDisk(settled_files(other))}, MigratingServer(own_disk, {.reserve_bytes = 0}) {
    require_accepted(refusal);
    keep_warnings();
}

void Realm::keep_warnings() {
    store.warn_through([this](std::string_view text) { warnings.emplace_back(text); });
}

Entity Realm::make(std::vector<model::Column> columns, std::int64_t ttl_us) {
    const model::Spawn one{.count = 1, .columns = std::move(columns), .ttls_us = {ttl_us}};
    return must_run({one}).answers.at(0).rows.at(0).entity;
}

model::Column Realm::to(const std::string& name, const model::Handles& targets) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(targets.data());
    return model::uniform(ref(name), {bytes, bytes + targets.size() * sizeof(Entity)});
}

std::optional<model::Handles> Realm::targets(Entity holder, const std::string& name) {
    const auto reply = must_run({model::Get{model::Handles{holder}, {.optional = {ref(name)}}}});
    const auto& values = reply.answers.at(0).rows.at(0).values;
    if (values.empty()) {
        return std::nullopt;
    }
    const model::Bytes& bytes = values.begin()->second;
    model::Handles handles;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Entity)) {
        handles.push_back(load<Entity>(&bytes[at]));
    }
    return handles;
}

std::string Realm::refusal_of(const model::Request& request) {
    const auto before = fingerprint();
    const auto error = run(request).error;
    REQUIRE(error);
    REQUIRE((fingerprint() == before));
    return fmt::format("{} in {}: {}", to_string(error->code),
                       error->command ? std::to_string(*error->command) : "none", error->message);
}

void Realm::check_recovery() {
    store.world().validate();
    const Realm recovered(*this);
    REQUIRE(recovered.hash() == hash());
}

}  // namespace ecsd::test
