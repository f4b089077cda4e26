#!/usr/bin/env bash
# dotnet.sh ARGUMENT... runs the .NET SDK that `./dev` has found or installed. It reports to nobody,
# takes packages only from local folders, and leaves no server running.
set -euo pipefail

build=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/dotnet

export DOTNET_CLI_HOME=$build/home DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 \
    DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=false \
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=true \
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0 \
    NUGET_CERT_REVOCATION_MODE=offline MSBUILDDISABLENODEREUSE=1
# The SDK's own programs are over before a second compilation or a parallel collector would pay.
[[ ${1:-} == *.dll ]] || export DOTNET_TC_CallCounting=0 DOTNET_TieredPGO=0 DOTNET_gcServer=0
# MSBuild takes these as properties. The analyzers run in `./dev lint`.
export RestoreSources=$build/feed NuGetAudit=false UseSharedCompilation=false RunAnalyzers=false \
    Flatc=$build/bin/flatc

exec "$build/bin/dotnet" "$@"
