# Part of `dev`: the tools for C#, and building with them. All that they make is under build/.
# shellcheck shell=bash

: "${root:?}"

dotnet=$root/scripts/dotnet.sh
dotnet_tools=$root/build/dotnet
# The release of the runtime that the package depends on, and so of the flatc that must match it.
csharp_flatbuffers=23.5.26

# SDK 8 builds for .NET Standard 2.1 with no package source, and later ones do not.
need_dotnet_sdk() {
    local programs
    if has dotnet && [[ $(DOTNET_CLI_TELEMETRY_OPTOUT=1 dotnet --list-sdks | tail -n 1) == 8.* ]] &&
        [[ $(flatc --version) == *" $csharp_flatbuffers" ]]; then
        programs=("$(command -v dotnet)" "$(command -v flatc)")
    else
        has_conda ||
            fail "C# needs micromamba, or else .NET SDK 8 and flatc $csharp_flatbuffers on the path"
        need_conda dotnet dotnet-sdk=8 "flatbuffers=$csharp_flatbuffers"
        programs=("$root"/build/conda/dotnet/{lib/dotnet/dotnet,bin/flatc})
    fi
    mkdir -p "$dotnet_tools"/{bin,feed,home}
    # The linters may be using the links.
    [[ $dotnet_tools/bin/dotnet -ef ${programs[0]} ]] || ln -sf "${programs[@]}" "$dotnet_tools/bin/"
}

# Unpacks Debian 13's source of FlatBuffers here. apt checks its signature, and keeps its lists here.
fetch_flatbuffers_source() {
    has apt-get || fail "put Google.FlatBuffers.$csharp_flatbuffers.nupkg in $dotnet_tools/feed"
    need_packages debian-archive-keyring xz-utils
    update_package_lists
    local mirror options=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" -o APT::Sandbox::User="$(id -un)")
    # shellcheck disable=SC2016 # apt fills it in.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || fail "apt has no Debian mirror to take the source of FlatBuffers from"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
        >sources.list
    mkdir -p lists/partial
    apt-get "${options[@]}" update >&2
    apt-get "${options[@]}" source --download-only flatbuffers >/dev/null
    tar -x --strip-components=1 -f "flatbuffers_$csharp_flatbuffers"*.orig.tar.xz
}

# Google.FlatBuffers, from its makers' project, so that no build needs a NuGet server.
need_flatbuffers_package() {
    [[ ! -f $dotnet_tools/feed/Google.FlatBuffers.$csharp_flatbuffers.nupkg ]] || return 0
    say "building Google.FlatBuffers $csharp_flatbuffers from Debian's source package"
    local source=$dotnet_tools/flatbuffers project=net/FlatBuffers/Google.FlatBuffers.csproj
    rm -rf "$source"
    mkdir "$source"
    (
        cd "$source" || exit
        fetch_flatbuffers_source
        # This package only links debugging symbols to their source.
        sed -i /Microsoft.SourceLink.GitHub/d "$project"
        "$dotnet" pack "$project" -v quiet -p:TargetFrameworks=netstandard2.1 \
            -p:IncludeSymbols=false -o "$dotnet_tools/feed" >&2
    )
    rm -rf "$source"
}

need_for_csharp() {
    need_dotnet_sdk
    need_flatbuffers_package
}

# want_csharp WHAT sets `succeeded`. With ECSD_CSHARP=required, it fails where it would go on.
want_csharp() {
    attempt need_for_csharp
    ! ${succeeded:?} || return 0
    [[ ${ECSD_CSHARP:-} != required ]] || fail "the tools for C# are required, and are missing"
    say "going on without $1, since the tools for C# are missing"
    # The build and the tests take this folder as a sign of working tools.
    rm -rf "${dotnet_tools:?}/bin"
}

# build_csharp FOLDER PROGRAM[,PROGRAM...] [FLAG...] leaves the package and its dependency there.
# It then builds the programs in those folders of the checkout with that package, into FOLDER/bin.
build_csharp() {
    rm -rf "$1"
    NUGET_PACKAGES=$1/packages "$dotnet" pack "$root/client/csharp/Ecsd" -v quiet -o "$1" \
        --artifacts-path "$1/library" "${@:3}" >&2
    cp "$dotnet_tools"/feed/*.nupkg "$1"
    NUGET_PACKAGES=$1/packages "$dotnet" msbuild "$root/scripts/programs.proj" -restore -v:quiet \
        -nologo -p:Folder="$1" -p:Sources="$root" -p:Programs="\"$2\"" "${@:3}" >&2
    rm -rf "${1:?}"/{packages,library,programs}
}

build_csharp_loop() {
    rm -rf "$dotnet_tools/bench"
    need_for_csharp
    build_csharp "$dotnet_tools/bench" tests/bench/language_scenarios/Loop
}
