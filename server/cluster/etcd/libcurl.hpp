#pragma once

#include <curl/curl.h>

#include <ecsd/result.hpp>

namespace ecsd::cluster {

/// The functions of libcurl that are used here. Only a member of a cluster loads it. It brings
/// thirty other libraries, which every start of ecsd and of its readers would otherwise pay for.
struct Libcurl {
    /// Loads it the first time. It then stays.
    static Result<Libcurl> load();

    decltype(&curl_easy_init) easy_init = nullptr;
    decltype(&curl_easy_setopt) easy_setopt = nullptr;
    decltype(&curl_easy_strerror) easy_strerror = nullptr;
    decltype(&curl_easy_cleanup) easy_cleanup = nullptr;
    decltype(&curl_slist_append) slist_append = nullptr;
    decltype(&curl_slist_free_all) slist_free_all = nullptr;
    decltype(&curl_multi_init) multi_init = nullptr;
    decltype(&curl_multi_add_handle) multi_add_handle = nullptr;
    decltype(&curl_multi_remove_handle) multi_remove_handle = nullptr;
    decltype(&curl_multi_perform) multi_perform = nullptr;
    decltype(&curl_multi_info_read) multi_info_read = nullptr;
    decltype(&curl_multi_poll) multi_poll = nullptr;
    decltype(&curl_multi_wakeup) multi_wakeup = nullptr;
    decltype(&curl_multi_cleanup) multi_cleanup = nullptr;
};

}  // namespace ecsd::cluster
