// Comes before every file. It hides the names that macOS lacks, and adds two that only it has.

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#undef MSG_MORE
#undef MSG_NOSIGNAL
#undef POLLRDHUP
#undef SOCK_CLOEXEC
#undef SOCK_NONBLOCK
#undef SOL_TCP
#undef TCP_CORK
#undef TCP_KEEPIDLE
#undef TCP_QUICKACK
#undef TCP_USER_TIMEOUT
// These are also enumerators.
#pragma GCC poison MSG_MORE MSG_NOSIGNAL SOCK_CLOEXEC SOCK_NONBLOCK

// Linux's number for TCP_KEEPIDLE, which means the same.
#define TCP_KEEPALIVE 4
// stand_ins.cpp carries it out.
#define SO_NOSIGPIPE 0x1022
