#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>

int main(int argc, char** argv) {
    // The client library reads these, and the user's are not meant for the tests' servers.
    for (const char* name : {"ECSD_SERVER", "ECSD_TOKEN", "ECSD_TOKEN_FILE", "ECSD_TLS_CA"}) {
        ::unsetenv(name);
    }
    return Catch::Session().run(argc, argv);
}
