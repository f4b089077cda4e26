#include <csignal>
#include <string>

#include <unistd.h>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

// What `ui` and `metrics --listen` have in common: where they listen, and whom they admit.
namespace ecsd::test::serving_test {

using Catch::Matchers::StartsWith;

constexpr const char* as_second_user = "setpriv --reuid=4242 --regid=4242 --clear-groups ";
constexpr const char* as_third_user = "setpriv --reuid=4243 --regid=4243 --clear-groups ";

/// A running `ui` or `metrics`.
class Site {
public:
    Site(const Shell& shell, const std::string& command, const std::string& flags,
         const std::string& launcher = "ecsctl")
        : shell_(shell),
          process_(shell.command("exec " + launcher + " " + command + " --timeout 1m " + flags)),
          path_(command == "ui" ? "/api/rows?offset=0&limit=1" : "/metrics") {
        const auto url = process_.read_line();
        INFO(process_.errors());
        REQUIRE(url);
        port_ = std::to_string(std::stoi(url->substr(url->rfind(':') + 1)));
    }

    const std::string& port() const { return port_; }
    Process& process() { return process_; }

    /// The status of a request for data, and then its body. With no connection it is 000.
    std::string ask(const std::string& host = "127.0.0.1", const std::string& launcher = {},
                    const std::string& flags = {}) const {
        const auto out = shell_
                             .run(launcher + "curl -qsg --noproxy '*' -w '%{http_code}' " + flags +
                                  " 'http://" + host + ":" + port_ + path_ + "'")
                             .out;
        REQUIRE(out.size() >= 3);
        return out.substr(out.size() - 3) + ' ' + out.substr(0, out.size() - 3);
    }

private:
    const Shell& shell_;
    Process process_;
    std::string path_;
    std::string port_;
};

bool has_ipv6(const Shell& shell) {
    return shell.run("grep -q '^0\\{31\\}1 ' /proc/net/if_inet6").status == 0;
}

TEST_CASE("another user is not told to give a token that the server does not have") {
    if (geteuid() != 0) {
        WARN("only root can act as a second user");
        return;
    }
    const Shell shell;
    // The build directory may be closed to that user.
    shell.out("cp $(command -v ecsctl) . && chmod a+rx . ecsctl");
    CHECK_THAT(shell.refusal(std::string(as_second_user) + "./ecsctl hash"),
               StartsWith("1 ") && contains("user 4242") && !contains("ECSD_TOKEN"));
}

TEST_CASE("with no token ui and metrics admit only their own user and root unless insecure") {
    if (geteuid() != 0) {
        WARN("only root can act as a second user");
        return;
    }
    const std::string command = GENERATE("ui", "metrics");
    const Shell shell({"--insecure"});
    // The build tree may be closed to other users, but an open file is not.
    const Site own(shell, command, "--listen 127.0.0.1:0 9< \"$(type -p ecsctl)\"",
                   as_second_user + std::string("/proc/self/fd/9"));
    CHECK_THAT(own.ask(), StartsWith("200 "));
    CHECK_THAT(own.ask("127.0.0.1", as_second_user), StartsWith("200 "));
    CHECK_THAT(own.ask("127.0.0.1", as_third_user),
               StartsWith("403 ") && contains("user 4243") && contains("--insecure"));

    const Site open(shell, command, "--listen 127.0.0.1:0 --insecure");
    CHECK_THAT(open.ask("127.0.0.1", as_third_user), StartsWith("200 "));
}

TEST_CASE("with a token ui and metrics ask for it on loopback too even if insecure") {
    const std::string command = GENERATE("ui", "metrics");
    const std::string flag = GENERATE("", " --insecure");
    const TemporaryDirectory secrets;
    const auto file = secrets.write("token", "a-token-for-the-tests");
    const Shell shell({"--token-file", file});
    const Site site(shell, command, "--listen 127.0.0.1:0 --token-file " + file + flag);
    CHECK_THAT(site.ask(), StartsWith("401 ") && !contains("ecsd_"));
    CHECK_THAT(site.ask("127.0.0.1", {}, "--oauth2-bearer a-wrong-guess"), StartsWith("401 "));
    CHECK_THAT(site.ask("127.0.0.1", geteuid() == 0 ? as_second_user : "",
                        "--oauth2-bearer a-token-for-the-tests"),
               StartsWith("200 "));
}

TEST_CASE("a server with no tokens does not make ui and metrics accept just any") {
    const std::string command = GENERATE("ui", "metrics");
    const Shell shell;
    shell.folder.write("token", "a-token-for-the-tests");
    const Site site(shell, command, "--listen 127.0.0.1:0 --token-file token");
    CHECK_THAT(site.ask("127.0.0.1", {}, "--oauth2-bearer a-long-but-wrong-guess"),
               StartsWith("401 "));
    CHECK_THAT(site.ask("127.0.0.1", {}, "--oauth2-bearer a-token-for-the-tests"),
               StartsWith("200 "));
}

TEST_CASE("a scrape has the rights of its own token, and not the exporter's") {
    const TemporaryDirectory etc;
    Shell shell({"--access", etc.write("access", ""), "--token-file",
                 etc.write("token", "a-token-for-the-tests")});
    const auto add = "ecsctl token add " + (etc.path() / "access").string();
    const auto monitor = shell.out(add + " monitor --read Health --may log");
    const auto map = shell.out(add + " map --read all");
    const auto main = "--token-file " + (etc.path() / "token").string();
    shell.daemon.process().signal(SIGHUP);
    shell.out("ecsctl define game.fbs " + main);
    const Site site(shell, "metrics", "--listen 127.0.0.1:0 " + main);
    CHECK_THAT(site.ask("127.0.0.1", {}, "--oauth2-bearer " + monitor),
               StartsWith("200 ") && contains("game.Health") && !contains("game.Position"));
    CHECK_THAT(site.ask("127.0.0.1", {}, "--oauth2-bearer " + map), StartsWith("403 "));
}

TEST_CASE("ui and metrics need a token or insecure if any address is beyond loopback") {
    const std::string command = GENERATE("ui", "metrics");
    const Shell shell;
    CHECK_THAT(shell.refusal("ecsctl " + command + " --listen 127.0.0.1:0 --listen 0.0.0.0:0"),
               StartsWith("2 ") && contains("0.0.0.0:0") && contains("--insecure"));
    CHECK_THAT(Site(shell, command, "--listen 0.0.0.0:0 --insecure").ask(), StartsWith("200 "));
    CHECK_THAT(shell.refusal("ecsctl metrics --insecure"),
               StartsWith("2 ") && contains("--listen"));
}

TEST_CASE("an IPv6 wildcard takes IPv4 too unless that has a listener of its own") {
    const Shell shell;
    if (!has_ipv6(shell)) {
        WARN("this needs IPv6");
        return;
    }
    Site alone(shell, "metrics", "--insecure --listen [::]:0");
    CHECK_THAT(alone.ask("127.0.0.1"), StartsWith("200 "));
    CHECK_THAT(alone.ask("[::1]"), StartsWith("200 "));
    alone.process().signal(SIGTERM);
    CHECK(alone.process().wait().status == 0);

    const auto port = alone.port();
    Site both(shell, "ui", "--insecure --listen [::]:" + port + " --listen 0.0.0.0:" + port);
    CHECK(both.process().read_line() == "http://0.0.0.0:" + port);
    CHECK_THAT(both.ask("127.0.0.1"), StartsWith("200 "));
    CHECK_THAT(both.ask("[::1]"), StartsWith("200 "));
}

TEST_CASE("a name is served on all of its addresses that the machine has") {
    const Shell shell;
    // The last of these is reserved for documentation, so no machine has it.
    shell.folder.write("hosts",
                       "::1 localhost\n127.0.0.1 localhost\n127.0.0.1 localhost\n"
                       "127.0.0.2 localhost\n2001:db8::1 localhost\n");
    const std::string with_hosts =
        R"(unshare --map-root-user --mount sh -c 'mount --bind hosts /etc/hosts && exec "$@"' - )";
    if (shell.run(with_hosts + "true").status != 0) {
        WARN("this needs a mount namespace");
        return;
    }
    const std::string command = GENERATE("ui", "metrics");
    Site site(shell, command, "--listen localhost:0", with_hosts + "ecsctl");
    CHECK_THAT(site.ask("127.0.0.1"), StartsWith("200 "));
    CHECK_THAT(site.ask("127.0.0.2"), StartsWith("200 "));
    CHECK_THAT(site.ask("[::1]"), StartsWith(has_ipv6(shell) ? "200 " : "000 "));
    site.process().signal(SIGTERM);
    CHECK(site.process().wait().status == 0);

    const auto port = site.port();
    Site overlapping(shell, command, "--listen localhost:" + port + " --listen 127.0.0.1:" + port,
                     with_hosts + "ecsctl");
    CHECK_THAT(overlapping.process().read_line().value(), StartsWith("http://127.0.0.1:" + port));
    CHECK_THAT(overlapping.ask("127.0.0.1"), StartsWith("200 "));
    CHECK_THAT(overlapping.ask("127.0.0.2"), StartsWith("200 "));
}

}  // namespace ecsd::test::serving_test
