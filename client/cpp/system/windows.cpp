#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "cpp/system/system.hpp"

// These need Winsock's header before them.
#include <mstcpip.h>
#include <wincrypt.h>

// This comes last, to take back some names that wincrypt.h defines.
#include <openssl/ssl.h>

namespace ecsd::detail::os {
namespace {

/// Winsock counts in `int`. A call that is offered more moves only so much.
constexpr std::size_t max_bytes_per_call = std::numeric_limits<int>::max();

/// Winsock counts its users, so this does not disturb a program that starts and stops it too. It is
/// never stopped here, because a client may outlive any destructor that could do that.
int start_winsock() {
    static const int fault = [] {
        WSADATA data;
        return ::WSAStartup(MAKEWORD(2, 2), &data);
    }();
    return fault;
}

std::string to_utf8(std::wstring_view text) {
    constexpr std::size_t most_bytes_per_unit = 3;
    std::string bytes(text.size() * most_bytes_per_unit, '\0');
    bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                       bytes.data(), static_cast<int>(bytes.size()), nullptr,
                                       nullptr));
    return bytes;
}

/// The store also holds authorities that are trusted only for other things, such as signing code.
bool vouches_for_servers(PCCERT_CONTEXT certificate) {
    DWORD bytes = 0;
    if (!::CertGetEnhancedKeyUsage(certificate, 0, nullptr, &bytes)) {
        return false;
    }
    std::vector<CERT_ENHKEY_USAGE> space(bytes / sizeof(CERT_ENHKEY_USAGE) + 1);
    ::SetLastError(0);
    if (!::CertGetEnhancedKeyUsage(certificate, 0, space.data(), &bytes)) {
        return false;
    }
    const std::span uses(space[0].rgpszUsageIdentifier, space[0].cUsageIdentifier);
    // An empty list means every use if this error is set, and otherwise none.
    return uses.empty() ? ::GetLastError() == static_cast<DWORD>(CRYPT_E_NOT_FOUND)
                        : std::ranges::count(uses, std::string_view(szOID_PKIX_KP_SERVER_AUTH)) > 0;
}

}  // namespace

Fault Fault::last() {
    return Fault(::WSAGetLastError());
}

Fault Fault::timeout() {
    return Fault(WSAETIMEDOUT);
}

bool Fault::means_try_again() const {
    return number_ == WSAEWOULDBLOCK;
}

bool Fault::means_still_connecting() const {
    return number_ == WSAEWOULDBLOCK;
}

// The words are in the user's language, and may be missing, so the number is given too.
std::string Fault::text() const {
    std::array<wchar_t, 512> space{};
    const auto length = ::FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
        nullptr, number_, 0, space.data(), static_cast<DWORD>(space.size()), nullptr);
    auto words = to_utf8({space.data(), length});
    words.erase(words.find_last_not_of(". \r\n") + 1);
    const auto code = "Windows error " + std::to_string(number_);
    return words.empty() ? code : words + " (" + code + ")";
}

Result<addrinfo*> look_up(const std::string& host, const std::string& port,
                          const addrinfo& wanted) {
    addrinfo* first = nullptr;
    int fault = start_winsock();
    if (fault == 0) {
        fault = ::getaddrinfo(host.c_str(), port.c_str(), &wanted, &first);
    }
    if (fault != 0) {
        return Error{ErrorCode::no_connection, Fault(fault).text()};
    }
    return first;
}

Descriptor open_socket(int family) {
    // If it cannot start, the next call says so.
    start_winsock();
    const Descriptor socket = ::WSASocketW(family, SOCK_STREAM, 0, nullptr, 0,
                                           WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    u_long on = 1;
    if (socket == no_socket || ::ioctlsocket(socket, FIONBIO, &on) == 0) {
        return socket;
    }
    const int cause = ::WSAGetLastError();
    close_socket(socket);
    ::WSASetLastError(cause);
    return no_socket;
}

// It stays non-blocking: no flag keeps one call from waiting.
void prepare_for_traffic(Descriptor /*socket*/) {}

void close_socket(Descriptor socket) {
    ::closesocket(socket);
}

// Windows always sends ten probes, so they are spread over the same time.
void keep_alive(Descriptor socket, std::chrono::seconds pause, int probes) {
    const auto pause_ms = static_cast<ULONG>(std::chrono::milliseconds(pause).count());
    tcp_keepalive wanted{
        .onoff = 1, .keepalivetime = pause_ms, .keepaliveinterval = pause_ms * probes / 10};
    DWORD unused = 0;
    ::WSAIoctl(socket, SIO_KEEPALIVE_VALS, &wanted, sizeof wanted, nullptr, 0, &unused, nullptr,
               nullptr);
}

std::ptrdiff_t receive(Descriptor socket, std::span<std::byte> space, Waiting /*waiting*/) {
    return ::recv(socket, reinterpret_cast<char*>(space.data()),
                  static_cast<int>(std::min(space.size(), max_bytes_per_call)), 0);
}

std::ptrdiff_t send(Descriptor socket, std::span<const std::span<const std::byte>> pieces) {
    std::array<WSABUF, max_pieces_per_send> parts;
    const auto count = std::min(pieces.size(), parts.size());
    std::size_t room = max_bytes_per_call;
    for (std::size_t i = 0; i < count; ++i) {
        const auto size = std::min(pieces[i].size(), room);
        room -= size;
        parts[i] = {static_cast<ULONG>(size),
                    reinterpret_cast<char*>(const_cast<std::byte*>(pieces[i].data()))};
    }
    DWORD sent = 0;
    const int result =
        ::WSASend(socket, parts.data(), static_cast<DWORD>(count), &sent, 0, nullptr, nullptr);
    return result == 0 ? static_cast<std::ptrdiff_t>(sent) : -1;
}

// Before Windows 10 2004, WSAPoll does not report a connection that could not be made.
int wait(Descriptor socket, Until until, int timeout_ms) {
    fd_set readable{1, {socket}};
    fd_set writable = readable;
    fd_set failed = readable;
    timeval timeout{timeout_ms / 1000, timeout_ms % 1000 * 1000};
    return until == Until::readable ? ::select(0, &readable, nullptr, nullptr, &timeout)
                                    : ::select(0, &readable, &writable, &failed, &timeout);
}

// OpenSSL's default folder is that of the machine that built it, where any user may be able to
// write.
void trust_system_authorities(SSL_CTX* context) {
    const HCERTSTORE store = ::CertOpenSystemStoreW(0, L"ROOT");
    if (store == nullptr) {
        return;
    }
    for (PCCERT_CONTEXT each = nullptr; (each = ::CertEnumCertificatesInStore(store, each));) {
        const unsigned char* bytes = each->pbCertEncoded;
        const std::unique_ptr<X509, decltype(&X509_free)> authority(
            d2i_X509(nullptr, &bytes, static_cast<long>(each->cbCertEncoded)), X509_free);
        if (authority && vouches_for_servers(each)) {
            X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
        }
    }
    ::CertCloseStore(store, 0);
}

}  // namespace ecsd::detail::os
