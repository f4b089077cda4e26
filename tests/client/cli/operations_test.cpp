#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"
#include "support/daemon/certificates.hpp"

namespace ecsd::test::operations_test {

using Catch::Matchers::StartsWith;

constexpr const char* token = "a-token-for-the-tests";

TEST_CASE("ping needs an answer to a request and leaves the log alone") {
    Shell shell;
    const auto log = shell.out("ecsctl log");
    CHECK_THAT(shell.out("ecsctl ping --timeout 1m"),
               StartsWith(R"({"address":")" + shell.daemon.address() + R"(","version":")"));
    CHECK(shell.out("ecsctl log") == log);
    CHECK(shell.out(R"(requests() { ecsctl stats | jq .requests; }; before=$(requests)
                       ecsctl ping --timeout 1m > /dev/null; echo $(($(requests) - before)))") ==
          "3");

    shell.daemon.process().signal(SIGSTOP);
    CHECK_THAT(shell.refusal("ecsctl ping --timeout 50ms"), StartsWith("3 "));
    shell.daemon.process().signal(SIGCONT);
    CHECK_THAT(shell.refusal("ecsctl ping --server unix:nothing"), StartsWith("3 "));
}

TEST_CASE("a token and a trusted certificate come from flags or the environment") {
    Authority authority;
    const auto certificate = authority.issue();
    const TemporaryDirectory secrets;
    Shell shell({"--token-file", secrets.write("token", token), "--listen", "tls:127.0.0.1:0",
                 "--tls-cert", certificate.chain, "--tls-key", certificate.key});
    shell.folder.write("right", std::string(token) + "\r\n");
    shell.folder.write("wrong", "not-the-token-of-this-server");
    const auto secure = "ecsctl hash --token-file right --server " + shell.daemon.next_address();

    const auto hash = shell.out("ecsctl --token-file right hash");
    CHECK(shell.out("ECSD_TOKEN_FILE=right ecsctl hash") == hash);
    CHECK(shell.out("ECSD_TOKEN_FILE=wrong ecsctl hash --token-file right") == hash);
    CHECK(shell.out(secure + " --tls-ca " + authority.file()) == hash);
    CHECK(shell.out(secure + " --tls-insecure") == hash);
    CHECK_THAT(shell.refusal(secure), contains("certificate"));
    CHECK_THAT(shell.refusal("ecsctl hash --token-file absent"), StartsWith("2 "));
    CHECK_THAT(shell.out("ECSD_TOKEN_FILE=absent ecsctl completion bash"), contains("complete"));

    // A pipe can be read only once, though these connect again and again.
    Process exporter(
        shell.command("exec ecsctl metrics --listen 127.0.0.1:0 --token-file <(cat right)"));
    CHECK_THAT(shell.out("curl -sS --noproxy '*' --oauth2-bearer " + std::string(token) + ' ' +
                         exporter.read_line().value()),
               contains("\necsd_up 1\n"));
    Process inspector(
        shell.command("exec ecsctl ui --listen 127.0.0.1:0 --token-file <(cat right)"));
    CHECK_THAT(inspector.read_line().value(), StartsWith("http://127.0.0.1:"));

    for (const std::string words :
         {"hash", "ping --token-file wrong", "metrics --listen 127.0.0.1:0 --token-file wrong"}) {
        CHECK_THAT(shell.refusal("ecsctl --timeout 1m " + words),
                   StartsWith("1 ") && contains("--token-file FILE") && !contains("not-the"));
    }
}

TEST_CASE("metrics pass promtool and agree with stats whatever clients are called") {
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path()});
    shell.load_village();
    shell.run("ecsctl get 99v1");
    std::vector<std::unique_ptr<Process>> clients;
    for (const std::string name : {"twin", "twin", R"('a"} 1 \')", "鍛冶屋"}) {
        clients.push_back(
            std::make_unique<Process>(shell.command("exec ecsctl log --follow --as " + name)));
        clients.back()->read_line();
    }

    const auto text = shell.out("ecsctl metrics --timeout 1m | tee metrics.txt");
    shell.out("promtool check metrics < metrics.txt");
    CHECK(shell.out("grep -v '^#' metrics.txt | sed 's/ [^ ]*$//' | sort | uniq -d").empty());
    for (const std::string line :
         {"ecsd_up 1", "ecsd_entities 8", "ecsd_sequence 2", "ecsd_refused_requests_total 1",
          "ecsd_stale_handles_total 1", R"(ecsd_component_entities{component="game.Enemy"} 3)",
          R"(ecsd_client_connections{client="twin"} 2)",
          R"(ecsd_client_connections{client="a\"} 1 \\"} 1)",
          R"(ecsd_client_connections{client="鍛冶屋"} 1)"}) {
        CHECK_THAT(text, contains('\n' + line + '\n'));
    }
    CHECK_THAT(text, contains("ecsd_request_duration_seconds histogram\n"
                              R"(ecsd_request_duration_seconds_bucket{le="1.024e-06"} )"));
    // Every request that was counted has been timed.
    CHECK(shell.out(R"(awk '/^ecsd_requests_total/ { all = $2 } /request.*_sum / { print ($2 > 0) }
                            /request.*(le="\+Inf"|_count )/ { print all - $2 }' metrics.txt | xargs)") ==
          "0 1 0");
    CHECK_THAT(text, contains(R"(storage="journal",sync="always"} 1)"));
    CHECK(
        shell.out(
            "awk '/^ecsd_(memory_limit|world|journal_written)_bytes/ { print $2 }' metrics.txt") ==
        shell.out("ecsctl stats | jq '.memory_limit_bytes, .world_bytes, .history.written_bytes'"));
}

TEST_CASE("metrics have a bounded number of series") {
    const Shell shell;
    CHECK(shell.out(R"(printf 'table C%d {}\n' {1..1001} > many.fbs
                       ecsctl define many.fbs > /dev/null
                       ecsctl metrics --timeout 1m | grep -c '^ecsd_component_entities')") ==
          "1000");
}

TEST_CASE("the exporter outlives its server and turns other websites away") {
    const Shell shell;
    const auto socket = "unix:" + (shell.folder.path() / "socket").string();
    Process exporter(
        shell.command("exec ecsctl metrics --timeout 1m --listen 127.0.0.1:0 --server " + socket));
    const auto url = exporter.read_line().value();
    REQUIRE_THAT(url, StartsWith("http://127.0.0.1:"));
    const auto curl = "curl -sS --noproxy '*' " + url;

    for (int start = 0; start < 2; ++start) {
        CHECK(shell.out(curl + " | grep -v '^#'") == "ecsd_up 0");
        const Daemon daemon({"--listen", socket});
        CHECK_THAT(shell.out(curl + " -i"), contains("text/plain; version=0.0.4") &&
                                                contains("\necsd_up 1\n") &&
                                                contains("\necsd_entities 0\n"));
    }
    CHECK_THAT(shell.out(curl + " -i -H 'Host: example.org'"),
               contains(" 403 ") && !contains("ecsd_up"));

    exporter.signal(SIGTERM);
    const auto finished = exporter.wait();
    CHECK(finished.status == 0);
    CHECK_THAT(finished.err, contains("the server answers again"));
    CHECK_THAT(shell.refusal("ecsctl metrics --listen 0.0.0.0:0"),
               StartsWith("2 ") && contains("token"));
    CHECK_THAT(shell.refusal("ecsctl metrics --server " + socket), StartsWith("3 "));
}

}  // namespace ecsd::test::operations_test
