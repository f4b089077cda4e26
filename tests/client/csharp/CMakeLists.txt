# `./dev test` leaves the SDK there, or says that it cannot.
if(EXISTS ${PROJECT_SOURCE_DIR}/build/dotnet/bin/dotnet)
    ecsd_pytest(csharp 60)
endif()
