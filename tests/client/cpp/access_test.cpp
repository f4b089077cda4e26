#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"
#include "support/daemon/certificates.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::test::access_test {

using namespace std::chrono_literals;

constexpr const char* token = "the-token-that-writes";
constexpr const char* read_token = "the-token-that-only-reads";

class Variable {
public:
    Variable(const char* name, const std::string& value) : name_(name) {
        ::setenv(name, value.c_str(), 1);
    }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;
    ~Variable() { ::unsetenv(name_); }

private:
    const char* name_;
};

/// A journaled daemon that wants a token, and listens with TLS too.
struct SecureDaemon {
    explicit SecureDaemon(Certificate given) : certificate(std::move(given)) { start(); }

    /// At the same address as before.
    void start(const std::string& wanted = token) {
        std::vector<std::string> flags{"--listen",  address,        "--data",
                                       data.path(), "--tls-cert",   certificate.chain,
                                       "--tls-key", certificate.key};
        daemon.emplace(flags, std::vector{"ECSD_TOKEN=" + wanted});
        address = daemon->next_address();
    }

    std::string by_name() const { return "tls:localhost" + address.substr(address.rfind(':')); }

    Certificate certificate;
    TemporaryDirectory data;
    std::string address = "tls:127.0.0.1:0";
    std::optional<Daemon> daemon;
};

void check_refused(const Options& options, ErrorCode code, const std::string& reason) {
    const auto error = error_of(connect(options));
    CAPTURE(options.address, error.message);
    CHECK(error.code == code);
    CHECK_THAT(error.message, contains(reason));
    CHECK_THAT(error.message, !contains("the-token-that"));
}

TEST_CASE("a token comes from the options, a variable or a file") {
    const TemporaryDirectory folder;
    const auto file = folder.write("token", std::string(token) + "\r\n");
    const Daemon daemon({"--token-file", file}, {std::string("ECSD_READ_TOKEN=") + read_token});
    const Variable server("ECSD_SERVER", daemon.address());
    check_refused({}, ErrorCode::access_denied, "ECSD_TOKEN");
    check_refused({.token = "the-token-that-is-wrong"}, ErrorCode::access_denied, daemon.address());
    check_refused({.token = "the-token-that has a space"}, ErrorCode::invalid_argument, "spaces");

    const Variable from_file("ECSD_TOKEN_FILE", file);
    auto writer = connect().value();
    auto reader = connect({.token = std::string(read_token) + "\n"}).value();
    writer.spawn().value();
    CHECK_FALSE(writer.server().read_only);
    CHECK(reader.server().read_only);
    CHECK(error_of(reader.spawn()).code == ErrorCode::read_only);
    CHECK(reader.count().value() == 1);

    const Variable from_text("ECSD_TOKEN", read_token);
    check_refused({}, ErrorCode::invalid_argument, "keep one");
    const Variable no_file("ECSD_TOKEN_FILE", "");
    CHECK(connect().value().server().read_only);
}

TEST_CASE("a token's components are listed, unless a greeting has no room for them") {
    const auto line = [](const std::string& secret, const std::string& more_reads) {
        return R"({"name":")" + secret + R"(","write":["Health"],"read":["Health")" + more_reads +
               R"(],"sha256":")" + run({"sha256sum"}, secret).out.substr(0, 64) + "\"}\n";
    };
    std::string many;
    for (int i = 0; i < 100; ++i) {
        many += ",\"Component" + std::to_string(i) + '"';
    }
    const TemporaryDirectory folder;
    const auto file = folder.write("access", line(token, R"(,"Label")") + line(read_token, many));
    const Daemon daemon({"--access", file});
    const auto rights_of = [&](const std::string& secret) {
        return connect({.address = daemon.address(), .token = secret}).value().server().rights;
    };
    using Listed = std::vector<std::string>;
    CHECK(rights_of(token).read == Listed{"Health", "Label"});
    CHECK_FALSE(rights_of(read_token).read.has_value());
    CHECK(rights_of(read_token).write == Listed{"Health"});
}

TEST_CASE("a server that fails verification is refused with the reason") {
    Authority authority;
    const Authority stranger;
    const SecureDaemon good(authority.issue());
    const SecureDaemon elsewhere(authority.issue("DNS:elsewhere.invalid"));
    const SecureDaemon expired(authority.issue("IP:127.0.0.1", -1h));
    const Variable admitted("ECSD_TOKEN", token);
    const auto& plain = good.daemon->address();
    const auto& ca = authority.file();

    constexpr auto unreached = ErrorCode::no_connection;
    check_refused({.address = good.address}, unreached, "trusted authority");
    check_refused({.address = good.address, .tls_ca = stranger.file()}, unreached, "ECSD_TLS_CA");
    check_refused({.address = elsewhere.address, .tls_ca = ca}, unreached, "not for \"127.0.0.1\"");
    check_refused({.address = elsewhere.by_name(), .tls_ca = ca}, unreached,
                  "not for \"localhost\"");
    check_refused({.address = expired.address, .tls_ca = ca}, unreached, "out of date");
    check_refused({.address = "tls:" + plain, .tls_ca = ca}, unreached, "leave out tls:");
    CHECK_THAT(error_of(connect({.address = good.address.substr(4)})).message, contains("tls:"));

    constexpr auto invalid = ErrorCode::invalid_argument;
    check_refused({.address = plain, .tls_ca = ca}, invalid, "in clear");
    check_refused({.address = plain, .tls_insecure = true}, invalid, "in clear");
    check_refused({.address = good.address, .tls_ca = ca, .tls_insecure = true}, invalid,
                  "keep one");
    check_refused({.address = good.address, .tls_ca = ca + "x"}, invalid, "No such file");
    check_refused({.address = good.address, .tls_ca = good.certificate.key}, invalid, "PEM");

    const Variable trusted("ECSD_TLS_CA", ca);
    CHECK(connect({.address = plain}));
    CHECK(connect({.address = good.by_name()}));
    CHECK(connect({.address = good.address, .tls_ca = good.certificate.chain}));
    CHECK(connect({.address = elsewhere.address, .tls_insecure = true}));
}

/// One of this machine's own IPv4 addresses that is not loopback, if it has any.
std::optional<std::string> own_outer_address() {
    ifaddrs* first = nullptr;
    REQUIRE(::getifaddrs(&first) == 0);
    std::optional<std::string> found;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET &&
            (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
            found = ::inet_ntoa(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr);
        }
    }
    ::freeifaddrs(first);
    return found;
}

TEST_CASE("with ECSD_TLS_CA set, nothing is sent in clear beyond loopback") {
    const auto host = own_outer_address();
    if (!host) {
        WARN("this machine has no address but loopback");
        return;
    }
    const FakeServer trusting([](Peer& peer) { peer.welcome(); }, *host);
    CHECK(connect({.address = trusting.address(), .token = token}));

    const Variable trusted("ECSD_TLS_CA", "authority.pem");
    bool was_silent = false;
    const FakeServer server([&](Peer& peer) { was_silent = peer.stays_silent(); }, *host);
    check_refused({.address = server.address(), .token = token}, ErrorCode::invalid_argument,
                  "write tls:" + server.address());
    server.join();
    CHECK(was_silent);
}

TEST_CASE("with ECSD_TLS_CA set, any way to loopback and a Unix socket still work in clear") {
    const TemporaryDirectory folder;
    const auto path = "unix:" + (folder.path() / "socket").string();
    const Daemon daemon({"--listen", path});
    const auto port = daemon.address().substr(daemon.address().rfind(':'));
    const Variable trusted("ECSD_TLS_CA", "authority.pem");
    for (const auto& address : {path, "localhost" + port, "127.1" + port, "0.0.0.0" + port}) {
        CAPTURE(address);
        CHECK(connect({.address = address}));
    }
}

TEST_CASE("a silent handshake times out") {
    const FakeServer server([](Peer& peer) { peer.await_hang_up(); });
    check_refused(
        {.address = "tls:" + server.address(), .tls_insecure = true, .connect_timeout = 50ms},
        ErrorCode::timed_out, "handshake");
}

TEST_CASE("TLS carries traffic both ways at once and leaves nothing unread") {
    Authority authority;
    const SecureDaemon server(authority.issue());
    const Options options{.address = server.address, .token = token, .tls_ca = authority.file()};
    auto client = connect(options).value();
    constexpr std::size_t blob_bytes = 8192;
    const Field words{.name = "words", .type = FieldType::uint64, .length = blob_bytes / 8};
    client.define({value_component("Blob", {words})}).value();
    const auto crowd = client.spawn(256).value();

    // Far more than the sockets hold, in pieces that straddle records.
    std::vector<std::vector<std::byte>> values;
    std::vector<std::pair<Promised<RawRows>, Ticket>> reads;
    for (int round = 0; round < 12; ++round) {
        auto& value = values.emplace_back(crowd.size() * blob_bytes, std::byte(round));
        for (std::size_t i = 0; i < value.size(); i += 1021) {
            value[i] = std::byte(i / 1021);
        }
        auto batch = client.batch();
        batch.set(crowd, Column::each("Blob", value));
        const auto rows = batch.get_raw(crowd, {.components = {"Blob"}});
        reads.emplace_back(rows, batch.send());
    }
    for (std::size_t round = 0; round < reads.size(); ++round) {
        const auto reply = reads[round].second.receive().value();
        std::span<const std::byte> rest = values[round];
        for (const Chunk& chunk : reply[reads[round].first].chunks) {
            const auto data = chunk.columns[0].data;
            REQUIRE(data.size() <= rest.size());
            REQUIRE(std::memcmp(data.data(), rest.data(), data.size()) == 0);
            rest = rest.subspan(data.size());
        }
        CHECK(rest.empty());
    }

    // The end of an update can be inside OpenSSL when the socket has no more.
    auto writer = connect(options).value();
    const auto watch = client.watch_raw({}, {.components = {"Blob"}}, {}).value();
    REQUIRE(client.poll(30s).value() == 1);
    for (std::size_t count = 1; count < 20; ++count) {
        const auto value = std::span(values[0]).first(count * blob_bytes);
        writer.set(std::span(crowd).first(count), Column::each("Blob", value)).value();
        writer.count().value();
        REQUIRE(client.poll(30s).value() == 1);
    }
    CHECK(client.poll(1ms).value() == 0);
}

TEST_CASE("a client comes back with its token, and stops when that is refused") {
    Authority authority;
    SecureDaemon server(authority.issue());
    // A client that went on trying would outlast the tests.
    Options options{.address = server.address,
                    .token = token,
                    .tls_ca = authority.file(),
                    .reconnect_timeout = 1h};
    auto client = connect(options).value();
    options.reconnect_timeout = {};
    auto impatient = connect(options).value();
    client.spawn().value();

    server.daemon->stop(SIGKILL);
    // It would end the program if it raised SIGPIPE.
    CHECK(error_of(impatient.expect(std::vector<Entity>(2'000'000))).code ==
          ErrorCode::no_connection);
    server.start();
    client.spawn().value();
    CHECK(client.count().value() == 2);

    server.daemon->stop();
    server.start(read_token);
    CHECK(error_of(client.count()).code == ErrorCode::access_denied);
    CHECK(error_of(client.spawn()).code == ErrorCode::access_denied);
}

}  // namespace ecsd::test::access_test
