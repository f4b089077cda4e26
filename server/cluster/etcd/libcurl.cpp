#include "cluster/etcd/libcurl.hpp"

#include <dlfcn.h>

#include "base/failure.hpp"

namespace ecsd::cluster {

Result<Libcurl> Libcurl::load() {
    void* const library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    const auto find = [library]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        return function != nullptr;
    };
    Libcurl curl;
    decltype(&curl_global_init) global_init = nullptr;
    const bool is_whole =
        library != nullptr && find(global_init, "curl_global_init") &&
        find(curl.easy_init, "curl_easy_init") && find(curl.easy_setopt, "curl_easy_setopt") &&
        find(curl.easy_strerror, "curl_easy_strerror") &&
        find(curl.easy_cleanup, "curl_easy_cleanup") &&
        find(curl.slist_append, "curl_slist_append") &&
        find(curl.slist_free_all, "curl_slist_free_all") &&
        find(curl.multi_init, "curl_multi_init") &&
        find(curl.multi_add_handle, "curl_multi_add_handle") &&
        find(curl.multi_remove_handle, "curl_multi_remove_handle") &&
        find(curl.multi_perform, "curl_multi_perform") &&
        find(curl.multi_info_read, "curl_multi_info_read") &&
        find(curl.multi_poll, "curl_multi_poll") && find(curl.multi_wakeup, "curl_multi_wakeup") &&
        find(curl.multi_cleanup, "curl_multi_cleanup");
    if (!is_whole) {
        return failure(ErrorCode::invalid_argument,
                       "--etcd needs libcurl, which is libcurl4 on Debian: {}",
                       dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is for each thread.
    }
    if (const CURLcode code = global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
        return failure(ErrorCode::no_connection, "cannot set up libcurl: {}",
                       curl.easy_strerror(code));
    }
    return curl;
}

}  // namespace ecsd::cluster
