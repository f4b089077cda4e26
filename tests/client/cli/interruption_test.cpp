#include <csignal>
#include <string>

#include "client/cli/relay.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::interruption_test {

/// An import, through a relay, that is far larger than a socket's buffer.
struct RelayedImport {
    RelayedImport() {
        shell.folder.write("big.fbs", "struct Big { bytes: [ubyte:8000]; }");
        shell.out(R"(ecsctl define big.fbs
                     for i in {1..1000}; do echo '{"components":{"Big":{}}}'; done > big.jsonl)");
    }

    std::vector<std::string> command() const {
        return shell.command("exec ecsctl import big.jsonl --server unix:relay");
    }

    Shell shell;
    Relay relay{shell.folder.path() / "relay", shell.daemon.address()};
};

TEST_CASE("an import that is interrupted while it reads imports nothing and says so") {
    const int signal = GENERATE(SIGINT, SIGTERM);
    const Shell shell;
    // More than a pipe holds comes before the line that tells the test to go on.
    Process import(shell.command(
        "exec 3>&1; exec ecsctl import - < <(yes {} | head -100000; echo >&3; exec 3>&-; yes '')"));
    import.read_line();
    import.signal(signal);
    const auto finished = import.wait();
    CHECK(finished.status == 128 + signal);
    CHECK(finished.err == "ecsctl: interrupted. Nothing was imported.\n");
    CHECK(shell.out("ecsctl query --count") == "0");
}

TEST_CASE("an import that is interrupted while it sends imports nothing and says so") {
    RelayedImport setup;
    Process import(setup.command());
    setup.relay.pass_until_staging();
    import.signal(SIGINT);
    setup.relay.pass_the_rest();
    const auto finished = import.wait();
    CHECK(finished.status == 128 + SIGINT);
    CHECK_THAT(finished.err, contains("interrupted. Nothing was imported."));
    CHECK(setup.shell.out("ecsctl query --count") == "0");
}

TEST_CASE("an import that is interrupted as it commits reports the true outcome") {
    const int signal = GENERATE(SIGINT, SIGTERM);
    RelayedImport setup;
    Process import(setup.command());
    setup.relay.pass_until_commit();
    import.signal(signal);
    setup.relay.pass_the_rest();
    const auto finished = import.wait();
    CHECK(finished.status == 0);
    CHECK(finished.out == "{\"imported\":1000}\n");
    CHECK(setup.shell.out("ecsctl query --count") == "1000");
}

TEST_CASE("an import that loses its connection is made once and learns its outcome") {
    const bool committing = GENERATE(false, true);
    RelayedImport setup;
    Process import(setup.command());
    committing ? setup.relay.pass_until_commit() : setup.relay.pass_until_staging();
    setup.relay.divert_to(setup.shell.daemon.address());
    CHECK(import.wait().out == "{\"imported\":1000}\n");
    CHECK(setup.shell.out("ecsctl query --count") == "1000");
}

TEST_CASE("an import that cannot reach its world again says whether the outcome is known") {
    const bool committing = GENERATE(false, true);
    RelayedImport setup;
    Process import(setup.command());
    committing ? setup.relay.pass_until_commit() : setup.relay.pass_until_staging();
    setup.relay.divert_to(Daemon().address());
    const auto finished = import.wait();
    CHECK(finished.status == 3);
    CHECK_THAT(finished.err,
               contains(committing ? "The outcome is unknown" : "Nothing was imported."));
}

}  // namespace ecsd::test::interruption_test
