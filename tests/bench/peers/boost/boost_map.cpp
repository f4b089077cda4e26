#include "bench/peers/boost/boost_map.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>

namespace bench {

std::string boost_version() {
    return std::to_string(BOOST_VERSION / 100'000) + '.' +
           std::to_string(BOOST_VERSION / 100 % 1000);
}

MapTimes time_boost_map(const MapKeys& keys, bool reserve) {
    return time_map<boost::unordered_flat_map<std::uint64_t, std::uint64_t>>(keys, reserve);
}

}  // namespace bench
