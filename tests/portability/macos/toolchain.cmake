# As near to macOS as Linux comes: the clang and libc++ that Xcode 15 is based on, the client's file
# for macOS, and a `long double` that is only a `double`, as on Apple's processors.
set(ECSD_SYSTEM Darwin CACHE STRING "")
set(CMAKE_CXX_COMPILER clang++-16)

cmake_path(SET llvm NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../build/libcxx/usr/lib/llvm-16)
set(CMAKE_CXX_FLAGS_INIT "-nostdinc++ -isystem \"${llvm}/include/c++/v1\" -mlong-double-64 \
-include \"${CMAKE_CURRENT_LIST_DIR}/socket_names.h\"")
set(CMAKE_EXE_LINKER_FLAGS_INIT -nostdlib++)
set(CMAKE_CXX_STANDARD_LIBRARIES "\"${llvm}/lib/libc++.a\" \"${llvm}/lib/libc++abi.a\"")
