#include "flags/etcd_flags.hpp"

#include <cerrno>
#include <cstddef>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/byte_order_mark.hpp"
#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "flags/access_flags.hpp"
#include "flags/flag_types.hpp"

namespace ecsd {
namespace {

constexpr std::size_t max_password_bytes = 1024;

/// Without what an editor leaves around it. No error repeats any of it.
Result<std::string> checked_password(std::string_view text) {
    const bool is_short = text.size() <= max_password_bytes;
    text = trimmed(without_byte_order_mark(text), " \t\r\n");
    if (!is_short || text.empty() || printable(text) != text) {
        return failure(ErrorCode::invalid_argument,
                       "the password must be one line of UTF-8, of up to {} bytes",
                       max_password_bytes);
    }
    return std::string(text);
}

Result<std::string> read_password(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(max_password_bytes + 1, '\0');
    file.read(text.data(), std::ssize(text));
    if (!file.good() && !file.eof()) {
        return failure(ErrorCode::invalid_argument, "cannot read {}: {}", in_quotes(path),
                       std::generic_category().message(errno));
    }
    text.resize(file.gcount());
    return checked_password(text);
}

template <class Value, class Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& flag, Value& value, Parse parse,
                        const std::string& help) {
    const auto take = [flag, &value, parse](const std::string& text) {
        value = value_for(flag, parse(text));
    };
    return app.add_option_function<std::string>(flag, take, help)->group(cluster_group);
}

}  // namespace

void add_etcd(CLI::App& app, cluster::EtcdSettings& settings) {
    const auto add_file = [&](const char* flag, std::string& path, const char* help) {
        add_text(app, flag, "FILE", path, help)->check(check_file)->group(cluster_group);
    };
    add_parsed(app, "--etcd", settings.urls, cluster::parse_etcd_urls,
               "Be a member of a cluster, whose leader is chosen in the etcd at these URLs")
        ->type_name("URL,...");
    add_file("--etcd-ca", settings.tls.authority,
             "The certificates to trust for https:// URLs, in PEM (default: the system's)");
    add_file("--etcd-cert", settings.tls.certificate,
             "The client certificate to show to etcd, in PEM");
    add_file("--etcd-key", settings.tls.key, "Its private key, in PEM");
    add_text(app, "--etcd-user", "NAME", settings.user, "The user to log in to etcd as")
        ->group(cluster_group);
    add_parsed(app, "--etcd-password-file", settings.password, read_password,
               "The file with that user's password (default: ECSD_ETCD_PASSWORD)")
        ->check(check_file)
        ->type_name("FILE");
}

Result<void> settle_etcd(cluster::EtcdSettings& settings) {
    if (const auto text = environment_value(etcd_password_variable);
        settings.password.empty() && !text.empty()) {
        const auto password = checked_password(text);
        if (!password) {
            return at_place(etcd_password_variable, password.error());
        }
        settings.password = *password;
    }
    const auto& [urls, tls, user, password] = settings;
    for (const auto& [name, is_given] :
         {std::pair{"--etcd-ca (ECSD_ETCD_CA)", !tls.authority.empty()},
          {"--etcd-cert (ECSD_ETCD_CERT)", !tls.certificate.empty()},
          {"--etcd-key (ECSD_ETCD_KEY)", !tls.key.empty()},
          {"--etcd-user (ECSD_ETCD_USER)", !user.empty()},
          {"--etcd-password-file (ECSD_ETCD_PASSWORD_FILE) or ECSD_ETCD_PASSWORD",
           !password.empty()}}) {
        if (is_given && urls.empty()) {
            return failure(ErrorCode::invalid_argument,
                           "{} would do nothing, since there is no --etcd", name);
        }
    }
    return check(settings);
}

}  // namespace ecsd
