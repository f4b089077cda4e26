# MinGW on Debian. OpenSSL is conda-forge's build for Windows. Of the other libraries only headers are
# needed, so Debian's serve, searched after all of MinGW's own.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
# GNU's archiver and linker take minutes over a folder that was compiled, unoptimised, as one unit.
# Debian's MinGW passes over -fuse-ld, so a file of specs names the linker.
set(CMAKE_AR /usr/lib/llvm-16/bin/llvm-ar CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/lib/llvm-16/bin/llvm-ranlib CACHE FILEPATH "")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-s -fno-use-linker-plugin \"-specs=${CMAKE_CURRENT_LIST_DIR}/lld.specs\"")

cmake_path(SET build NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../build)
set(CMAKE_PREFIX_PATH ${build}/conda/windows-openssl/Library /usr /usr/lib/x86_64-linux-gnu/cmake)
