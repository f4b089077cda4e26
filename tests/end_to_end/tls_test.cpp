#include <filesystem>
#include <numeric>

#include <openssl/pem.h>

#include "end_to_end/served_world.hpp"
#include "end_to_end/tls_client.hpp"
#include "support/daemon/certificates.hpp"

namespace ecsd::test::tls_test {

namespace fs = std::filesystem;

/// A daemon with a TLS port beside its plain one.
struct TlsWorld {
    void replace_certificate(const Certificate& other) const {
        fs::copy_file(other.chain, certificate.chain, fs::copy_options::overwrite_existing);
        fs::copy_file(other.key, certificate.key, fs::copy_options::overwrite_existing);
    }

    Authority authority;
    Certificate certificate = authority.issue();
    Daemon daemon{{"--listen", "tls:127.0.0.1:0", "--tls-cert", certificate.chain, "--tls-key",
                   certificate.key}};
    std::string address = daemon.next_address();
};

void join(TlsClient& client) {
    REQUIRE(client.shake_hands());
    client.send(hello_frame());
    REQUIRE(client.receive().kind == "Welcome");
}

std::string with_passphrase(const std::string& key_file) {
    using File = std::unique_ptr<BIO, decltype(&BIO_free)>;
    auto path = key_file + ".locked";
    const File in(BIO_new_file(key_file.c_str(), "r"), BIO_free);
    const File out(BIO_new_file(path.c_str(), "w"), BIO_free);
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        PEM_read_bio_PrivateKey(in.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
    std::string phrase = "open sesame";
    REQUIRE(PEM_write_bio_PrivateKey(out.get(), key.get(), EVP_aes_128_cbc(), nullptr, 0, nullptr,
                                     phrase.data()) == 1);
    return path;
}

TEST_CASE("TLS carries large and pipelined requests and ends cleanly from either side") {
    TlsWorld world;
    CHECK(world.address.starts_with("tls:127.0.0.1:"));
    TlsClient client(world.address, world.authority.file());
    const int version = GENERATE(TLS1_2_VERSION, TLS1_3_VERSION);
    SSL_set_max_proto_version(client.state(), version);
    join(client);
    CHECK(SSL_version(client.state()) == version);

    client.send(request_frame(1, {define_counter()}));
    const auto counter = client.receive().defined;
    std::vector<std::uint64_t> values(50'000);
    std::iota(values.begin(), values.end(), 1);
    client.send(request_frame(2, {counter.spawn_column(50'000, values)}) + request_frame(3) +
                request_frame(4, {counter.query()}));
    const bool client_ends = GENERATE(true, false);
    if (client_ends) {
        SSL_shutdown(client.state());
    }
    CHECK(client.receive().handles.size() == values.size());
    CHECK(client.receive().number == 3);
    CHECK((client.receive().values == values));
    if (!client_ends) {
        world.daemon.process().signal(SIGTERM);
        CHECK(client.receive().code == "ShuttingDown");
    }
    CHECK(client.ends_cleanly());
    if (!client_ends) {
        CHECK(world.daemon.process().wait().status == 0);
    }
}

TEST_CASE("TLS beyond loopback still needs the token and brings no warning") {
    Authority authority;
    const auto certificate = authority.issue();
    const std::string token(16, 't');
    Daemon daemon({"--listen", "tls:0.0.0.0:0"},
                  {"ECSD_TOKEN=" + token, "ECSD_TLS_CERT=" + certificate.chain,
                   "ECSD_TLS_KEY=" + certificate.key});
    const auto address = daemon.next_address();
    CHECK_THAT(daemon.process().errors(), !contains("warn"));
    for (const auto& offered : {token, std::string()}) {
        TlsClient client(address, authority.file());
        REQUIRE(client.shake_hands());
        client.send(hello_frame({.token = offered}) + request_frame(1));
        CHECK(client.receive().code == (offered.empty() ? "AccessDenied" : ""));
        CHECK((!offered.empty() || client.ends_cleanly()));
    }
}

TEST_CASE("a client and a port that do not fit fail at once and the log says why") {
    TlsWorld world;
    const Process& process = world.daemon.process();
    check_error(RawClient(world.address).greet({}), "Error", "Malformed", "tls:HOST:PORT");

    CHECK(!TlsClient(world.daemon.address(), world.authority.file()).shake_hands());
    await_logged(process, "this port does not speak TLS");

    CHECK(!TlsClient(world.address, Authority().file()).shake_hands());
    await_logged(process, "its TLS handshake failed: tlsv1 alert unknown ca");

    TlsClient old(world.address, world.authority.file());
    SSL_set_security_level(old.state(), 0);
    SSL_set_min_proto_version(old.state(), TLS1_VERSION);
    SSL_set_max_proto_version(old.state(), TLS1_1_VERSION);
    CHECK(!old.shake_hands());
    await_logged(process, "its TLS handshake failed: unsupported protocol");

    TlsClient wordy(world.address, world.authority.file());
    // Each byte is a length of one, and then a protocol's name.
    const std::vector<unsigned char> protocols(10'000, 1);
    SSL_set_alpn_protos(wordy.state(), protocols.data(), 10'000);
    CHECK(!wordy.shake_hands());
    await_logged(process, "its TLS handshake is over 8 KiB");
}

TEST_CASE("a handshake that never starts or never ends is cut off") {
    TlsWorld world;
    TlsClient admitted(world.address, world.authority.file());
    join(admitted);
    RawClient silent(world.address);
    RawClient halting(world.address);
    halting.send("\x16\x03\x01");
    TlsClient mute(world.address, world.authority.file());
    REQUIRE(mute.shake_hands());
    CHECK(mute.receive().code == "TimedOut");
    CHECK(mute.ends_cleanly());
    // Input after the end is still taken, or a reset could destroy the last messages.
    mute.send(std::string(std::size_t{8} << 20U, 'x'));
    CHECK(silent.rest().empty());
    CHECK(halting.rest().empty());
    CHECK_THAT(world.daemon.process().errors(), contains("within 5 seconds"));
    admitted.send(request_frame(1));
    CHECK(admitted.receive().kind == "Reply");
}

TEST_CASE("a certificate or key that cannot be used is named with the cause") {
    Authority authority;
    const auto [chain, key] = authority.issue();
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    const std::string missing = folder.path() / "missing";
    const auto other_key = authority.issue().key;
    const auto locked_key = with_passphrase(key);
    const std::vector<Words> mistakes{
        {missing, key, "certificate " + missing + ": No such file"},
        {key, key, "certificate " + key + ": it is not a usable one in PEM"},
        {chain, missing, "key " + missing + ": No such file"},
        {chain, chain, "key " + chain + ": it is not a usable one in PEM"},
        {chain, other_key, other_key + ": it is not the key of the first certificate"},
        {chain, locked_key, locked_key + ": it has a passphrase"},
        {chain, "", "needs both --tls-cert and --tls-key"}};
    for (const auto& mistake : mistakes) {
        CHECK_THAT(usage_error({"ECSD_TLS_CERT=" + mistake[0], "ECSD_TLS_KEY=" + mistake[1]},
                               {"--data", data, "--listen", "tls:127.0.0.1:0"}),
                   contains(mistake[2]));
    }
    CHECK(!fs::exists(data));
}

TEST_CASE("SIGHUP gives new connections the new certificate if it is usable") {
    TlsWorld world;
    const Process& process = world.daemon.process();
    TlsClient earlier(world.address, world.authority.file());
    join(earlier);

    Authority successor;
    world.replace_certificate({successor.issue().chain, successor.issue().key});
    process.signal(SIGHUP);
    await_logged(process, "keeping the old certificate");
    CHECK(TlsClient(world.address, world.authority.file()).shake_hands());

    world.replace_certificate(successor.issue());
    process.signal(SIGHUP);
    await_logged(process, "reloaded the TLS certificate");
    CHECK(TlsClient(world.address, successor.file()).shake_hands());
    earlier.send(request_frame(1));
    CHECK(earlier.receive().kind == "Reply");

    CHECK_THAT(process.errors(), !contains("has expired"));
    world.replace_certificate(successor.issue("IP:127.0.0.1", std::chrono::hours(-1)));
    process.signal(SIGHUP);
    await_logged(process, "has expired");
}

}  // namespace ecsd::test::tls_test
