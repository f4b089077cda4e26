#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <sys/socket.h>
#include <unistd.h>

#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd_settings.hpp"
#include "cluster/etcd/gateway_messages.hpp"
#include "server/etcd/rig.hpp"
#include "support/catch.hpp"
#include "support/daemon/certificates.hpp"
#include "support/daemon/real_etcd.hpp"

namespace ecsd::test::gateway_test {

using namespace cluster;
using namespace std::chrono_literals;

std::string url_of(const ReservedPort& port) {
    return "http://" + port.address();
}

/// Why reads fail, once that is more than a busy machine.
std::string complaint(Rig& rig, Coordinator& member) {
    std::string message = "no answer";
    for (int tries = 0; tries < 20 && message.find("no answer") != std::string::npos; ++tries) {
        const auto view = rig.try_read(member);
        message = view ? "" : view.error().message;
    }
    return message;
}

TEST_CASE("dead and silent URLs, and proxy variables, do not cost the lease") {
    const ReservedPort dead;
    const ReservedPort silent;
    REQUIRE(listen(silent.descriptor(), 100) == 0);
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv("http_proxy", url_of(dead).c_str(), 1);
    setenv("no_proxy", "", 1);
    setenv("NO_PROXY", "", 1);
    // NOLINTEND(concurrency-mt-unsafe)
    RealRig rig;
    auto settings = rig.settings;
    settings.urls = {url_of(silent), url_of(dead), rig.etcd.url()};
    auto& member = rig.join_as(settings);
    rig.swap(member, {0, record_of_term(1), true});
    rig.pass(Coordinator::lease_time + 1s);
    CHECK(rig.read(member).is_leased);

    rig.etcd.kill();
    const auto failed = rig.try_read(member);
    REQUIRE(!failed);
    CHECK_THAT(failed.error().message, contains(url_of(silent) + ": no answer in time; "));
    rig.etcd.start();
    CHECK(rig.read(member).record == record_of_term(1));
}

TEST_CASE("a reply without end is cut off") {
    const std::string start = GENERATE("HTTP/1.1 200 OK\r\n\r\n", "HTTP/1.1 200 OK\r\n");
    const ReservedPort port;
    REQUIRE(listen(port.descriptor(), 100) == 0);
    const std::jthread server([&] {
        const auto line = "a: " + std::string(1000, 'b') + "\r\n";
        for (int client = 0; (client = accept(port.descriptor(), nullptr, nullptr)) >= 0;) {
            for (const auto* text = &start;
                 send(client, text->data(), text->size(), MSG_NOSIGNAL) > 0; text = &line) {
            }
            close(client);
        }
    });
    RealRig rig;
    CHECK_THAT(complaint(rig, rig.join_as({.urls = {url_of(port)}})), contains("larger than 256"));
    shutdown(port.descriptor(), SHUT_RDWR);
}

TEST_CASE("etcd's certificate is checked, and it is shown the member's") {
    Authority authority;
    Authority stranger;
    const auto own = authority.issue("IP:127.0.0.1");
    const auto client = authority.issue();
    RealRig rig({"--cert-file", own.chain, "--key-file", own.key, "--client-cert-auth",
                 "--trusted-ca-file", authority.file()});
    auto settings = rig.settings;
    settings.tls = {authority.file(), client.chain, client.key};
    REQUIRE(check(settings));
    CHECK(rig.swap(rig.join_as(settings), {0, record_of_term(1), true}).is_leased);

    auto wrong = settings;
    SECTION("another authority, or the system's") {
        wrong.tls.authority = stranger.file();
        CHECK_THAT(complaint(rig, rig.join_as(wrong)), contains("certificate"));
        wrong.tls.authority = "";
        CHECK_THAT(complaint(rig, rig.join_as(wrong)), contains("certificate"));
    }
    SECTION("another name, or no certificate of its own") {
        wrong.urls = {"https://localhost" + rig.etcd.url().substr(rig.etcd.url().rfind(':'))};
        CHECK_THAT(complaint(rig, rig.join_as(wrong)), contains("localhost"));
        CHECK(!rig.try_read(rig.join_as({settings.urls, {authority.file()}})));
    }
}

TEST_CASE("a member logs in when etcd gets users, and again when its token has gone") {
    RealRig rig({"--bcrypt-cost=4"});
    auto settings = rig.settings;
    settings.user = "game";
    settings.password = "pa\"ss wörd";
    auto& member = rig.join_as(settings);
    const auto founded = rig.swap(member, {0, record_of_term(1), true});

    for (const auto& command : std::vector<std::vector<std::string>>{
             {"user", "add", "root:root"},
             {"user", "add", "game:" + settings.password},
             {"role", "add", "game"},
             {"role", "grant-permission", "game", "--prefix", "readwrite", "/ecsd/test/"},
             {"user", "grant-role", "game", "game"},
             {"auth", "enable"}}) {
        rig.etcd.ctl(command);
    }
    CHECK(rig.swap(member, {founded.revision, record_of_term(2), true}).record->term == 2);

    // That ends every token, as their time would.
    rig.etcd.ctl({"--user=root:root", "auth", "disable"});
    CHECK(rig.read(member).record->term == 2);
    rig.etcd.ctl({"auth", "enable"});
    CHECK(rig.read(member).record->term == 2);
    member.resign();
    CHECK(rig.comes_to_show(member, [](const View& view) { return !view.is_leased; }));

    CHECK_THAT(complaint(rig, rig.join_as(settings, "other")), contains("permission denied"));
    CHECK_THAT(complaint(rig, rig.join()), contains("--etcd-user"));
    settings.password = "secret";
    const auto refusal = complaint(rig, rig.join_as(settings));
    CHECK_THAT(refusal, contains("invalid user ID or password") && !contains("secret"));
}

TEST_CASE("no strange reply passes for an empty etcd, or for a lost lease") {
    const std::string deep = std::string(50'000, '[') + std::string(50'000, ']');
    const auto range = [](const std::string& body) {
        return R"({"header":{},"responses":[{"response_range":)" + body + "}]}";
    };
    REQUIRE(gateway::read_transaction(range("{}")));
    for (const auto& reply : std::vector<std::string>{
             "", "{}", "[]", "404 page not found", R"({"header":{}})", deep,
             R"({"header":{},"responses":[]})", R"({"code":5,"message":"Not Found"})",
             R"({"error":{"grpc_code":14,"message":"no leader"}})", R"({"code":)" + deep + "}",
             range(R"({"count":"1"})"), range(R"({"count":"1","kvs":[{"key":"YQ=="}]})"),
             range(R"({"count":"1","kvs":[{"key":"!","mod_revision":"2"}]})")}) {
        CAPTURE(reply.substr(0, 100));
        CHECK(gateway::read_transaction(reply).error().code == ErrorCode::no_connection);
        CHECK(gateway::read_renewal(reply).error().code == ErrorCode::no_connection);
        CHECK(!gateway::read_grant(reply));
    }
    const auto forged = gateway::read_login(R"({"header":{},"token":"secret\r\nHost: x"})");
    CHECK_THAT(forged.error().message, !contains("secret"));
}

}  // namespace ecsd::test::gateway_test
