#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::completion_test {

/// A line with a tab in it, and what the line is afterwards.
using Cases = std::vector<std::pair<std::string, std::string>>;

/// Ctrl-T prints the line that is being edited, and clears it.
constexpr const char* bash_setup = R"(
    show() { printf '<%s>%s<%s>' line "$READLINE_LINE" end; READLINE_LINE=; }
    bind -x '"\C-t": show'; PS1=ready; unset HISTFILE
    source <(ecsctl completion bash))";

constexpr const char* zsh_setup = R"(
    show() { printf '<%s>%s<%s>' line "$BUFFER" end > $TTY; BUFFER=; }
    bindkey -e; zle -N show; bindkey '^T' show; setopt complete_in_word
    PS1=ready; autoload -U compinit; )";

void check_typing(const Shell& shell, const std::string& program, const Cases& cases) {
    const PseudoTerminal terminal(200);
    const Process process(shell.command("export HOME=$PWD TERM=xterm LC_ALL=C.UTF-8; " +
                                        terminal.controlling(program)));
    REQUIRE_THAT(terminal.read("ready"), contains("ready"));
    // A busy machine may take longer than completion waits by itself.
    const std::string start = "ecsctl --timeout 1m ";
    for (const auto& [keys, expected] : cases) {
        terminal.type(start + keys + "\x14");
        const auto shown = terminal.read("<end>");
        CAPTURE(program, keys);
        CHECK_THAT(shown, contains(fmt::format("<line>{}{}<end>", start, expected)));
    }
}

struct Village {
    Village() {
        shell.out(R"(ecsctl define trails.fbs; ecsctl import village.jsonl; ecsctl mark before-raid
                     ecsctl spawn --name 'x$(touch gotcha)'
                     mkdir vault functions; ecsctl completion zsh > functions/_ecsctl)");
    }

    TemporaryDirectory data;
    Shell shell{{"--data", data.path()}};
};

TEST_CASE("bash and zsh complete commands and flags and files and the server's names") {
    const Village village;
    const Shell& shell = village.shell;
    const Shell other;
    other.out("echo 'table Elsewhere {}' > other.fbs; ecsctl define other.fbs");
    const auto there = " --server " + other.daemon.address();
    const Cases cases{
        {"que\t", "query "},
        {"query --witho\t", "query --without "},
        {"watch --read-\t--order-by Health.h\t", "watch --read-params --order-by Health.hp"},
        {"log --level w\t", "log --level warn "},
        {"import --dangling=k\t", "import --dangling=keep "},
        {"import vil\t", "import village.jsonl "},
        {"--token-file=vil\t", "--token-file=village.jsonl "},
        {"export > vil\t", "export > village.jsonl "},
        {"backup v\t", "backup vault/"},
        {"query --with Pos\t,Vel\t", "query --with Position,Velocity"},
        {"query --with=Enemy,game.Hea\t", "query --with=Enemy,game.Health"},
        {"query --with veloc\t", "query --with Velocity"},
        {"set he\tHealth.m\t5", "set hero Health.max=5"},
        {"set hero Allegiance.f\tRa\t", "set hero Allegiance.faction=Raiders "},
        {"spawn --template ListC\tEne\t", "spawn --template ListCharacter Enemy "},
        {"seek before-\t", "seek before-raid "},
        {"get 鍛\t", "get 鍛冶屋 "},
        {"get x\t", "get x"},
        {"query --where 'Enemy and Health.h < 5'\x02\x02\x02\x02\x02\t",
         "query --where 'Enemy and Health.hp < 5'"},
        {"query --order-by @na\t", "query --order-by @name"},
        {"query --where 'Target.entity->Health.m < 5'\x02\x02\x02\x02\x02\t",
         "query --where 'Target.entity->Health.max < 5'"},
        {"query --with Else" + there + std::string(there.size(), '\x02') + "\t",
         "query --with Elsewhere" + there},
    };
    shell.folder.write("bashrc", bash_setup);
    check_typing(shell, "bash --rcfile bashrc -i", cases);
    shell.folder.write(".zshrc",
                       zsh_setup + std::string("fpath=(functions $fpath); compinit -D -u"));
    check_typing(shell, "zsh -d -i", cases);
    shell.folder.write(".zshrc",
                       zsh_setup + std::string("compinit -D -u; source <(ecsctl completion zsh)"));
    check_typing(shell, "zsh -d -i", {cases.front()});
}

TEST_CASE("completion offers what fits the place in the line and nothing else") {
    const Village village;
    const auto offered = [&](const std::string& line) {
        return village.shell.out(
            R"sh(ecsctl __complete "ecsctl --timeout=1m $(cat)" '' | tail -n +3 | cut -f1 | xargs)sh",
            line);
    };
    for (const auto& [line, words] : Cases{
             {"help s", "spawn set stats snapshot seek step"},
             {"nonsense ", ""},
             {"completion ", "bash zsh"},
             {"token ", "add list remove"},
             {"token add access map --may s", "spawn schema"},
             {"token add access map --may log,a", "admin"},
             {"token add access map --read a", "all"},
             {"token add access map --write Position,Hea", "Health"},
             {"ttl hero ", "none"},
             {"ttl hero none ", ""},
             {"get --t", "--token-file --tls-ca --tls-insecure --timeout"},
             {"get -- --t", ""},
             {"get hero Li", ""},
             {"describe Li", "ListCharacter"},
             {"spawn --template L", "ListCharacter"},
             {"push --keep 3 hero I", "Inventory"},
             {"push hero P", ""},
             {"set hero Bou", "Bounds"},
             {"set hero Bounds", "Bounds= Bounds.min Bounds.max"},
             {"set hero Bounds.min.", "Bounds.min.x= Bounds.min.y= Bounds.min.z="},
             {"set hero Lab", "Label="},
             {"set hero Allegiance.hostile=", "true false"},
             {"set hero Target.entity=h", "hero"},
             {R"(update --with "Position, Vel)", "Velocity"},
             {"update hero 'Position.x+=Velocity.", "Velocity.x Velocity.y Velocity.z"},
             {R"(update Health.hp\ =\ min\(Health.m)", "Health.max"},
             {"get x", ""},
             {"agg", "aggregate"},
             {"tree he", "hero"},
             {"export he", "hero"},
             {"export --with Enemy he", ""},
             {"import --omit Position,Hea", "Health"},
             {"query --where 'nea", "nearest"},
             {"query --o", "--order-by --offset"},
             {"query --where 'dis", "distance"},
             {"query --where 'su", ""},
             {"query --order-by 'Health.hp desc, @", "entity name ttl"},
             {"query --where 'Target.entity->le", ""},
             {"query --where 'Target.entity->Health.m", "Health.max"},
             {"query --param low=1 --where 'Health.hp < $", "low"},
             {"aggregate --by Allegiance.f", "Allegiance.faction"},
             {"aggregate mi", "min"},
             {"aggregate 'count()' 'su", "sum"},
             {"aggregate 'sum(Health.h", "Health.hp"},
             {"update hero 'cl", ""},
             {"update hero 'Health.hp = cl", "clamp"},
             {"set h", "hero"},
             {"set --with Enemy Lab", "Label="},
             {"remove --with Enemy Li", ""},
             {"ttl --with Enemy ", "none"},
         }) {
        CAPTURE(line);
        CHECK(offered(line) == words);
    }
}

TEST_CASE("completion is silent when the server is absent or stuck") {
    Shell shell;
    shell.load_village();
    CHECK(shell.out("ecsctl __complete 'ecsctl --server unix:nothing get hero P' ''") ==
          "words\nP");
    shell.daemon.process().signal(SIGSTOP);
    CHECK_THAT(shell.out("ecsctl __complete 'ecsctl --timeout 50ms get hero P' ''"),
               !contains("Position"));
    CHECK_THAT(shell.out("ecsctl __complete 'ecsctl que' ''"), contains("query"));
    shell.daemon.process().signal(SIGCONT);
}

}  // namespace ecsd::test::completion_test
