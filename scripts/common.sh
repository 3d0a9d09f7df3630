# What the scripts share: the checkout's path, messages, logged steps, probes of the machine, and downloads.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

die()
{
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# step LOG LABEL COMMAND...: runs COMMAND behind one line of progress, and exits if it fails.
# Never call it as a condition, where bash would ignore failures inside COMMAND.
step()
{
    local log=$root/.deps/logs/$1.log label=$2 start=$SECONDS ticker status
    shift 2
    mkdir -p "${log%/*}"
    printf '%s ...' "$label"
    # The dots go in the background rather than the command, which there would ignore Ctrl-C.
    while sleep 5 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do printf .; done &
    ticker=$!
    set +e
    (set -e; "$@") >"$log" 2>&1 </dev/null
    status=$?
    kill "$ticker" 2>/dev/null
    wait "$ticker" 2>/dev/null
    set -e
    if ((status != 0)); then
        echo " failed"
        tail -n 40 "$log" >&2
        die "the whole log is $log"
    fi
    echo " $((SECONDS - start)) s"
}

# Prints the CUDA toolkit's prefix, or nothing. It looks for nvcc where m4/yoke_cuda.m4 does.
find_cuda()
{
    local nvcc prefix
    nvcc=$(PATH=$PATH${CUDA_HOME:+:$CUDA_HOME/bin}:/usr/local/cuda/bin type -P nvcc) || return 0
    # That nvcc may be a link into the toolkit, and conda keeps the toolkit under targets/.
    for prefix in "${nvcc%/*/*}" "${nvcc%/*/*}/targets/$(uname -m)-linux" "$(readlink -f "$nvcc" | sed 's|/[^/]*/[^/]*$||')"; do
        [[ ! -x $prefix/bin/nvcc || ! -f $prefix/include/cuda_runtime.h ]] || { echo "$prefix"; return; }
    done
    dirname "$(dirname "$nvcc")"
}

# mirror_of VENDOR RELEASE: prints the distribution's archive in apt's sources, or nothing.
mirror_of()
{
    # Labels tell the distribution from third parties, but are known only after an apt-get update.
    # shellcheck disable=SC2016 # apt expands these
    local list=(apt-get indextargets --format '$(RELEASE) $(REPO_URI)' 'Component: main')
    { "${list[@]}" "Label: $1"; "${list[@]}" --no-release-info "Release: $2"; } |
        awk '$1 !~ /security/ && !found++ { print $2 }'
}

# build_flags DIR TEXT: prints TEXT, with the variables of DIR/Makefile expanded. It is quoted for a shell.
build_flags()
{
    make -s --no-print-directory -C "$1" --old-file=Makefile srcdir="$root" \
        --eval "print-flags: ; @:\$(info $2)" print-flags
}

# has_stamp FILE TEXT: whether FILE records that the work which TEXT describes was finished.
has_stamp()
{
    [[ -f $1 && $(<"$1") == "$2" ]]
}

configure_is_stale()
{
    local input
    for input in "$root"/{configure.ac,m4/yoke_*.m4}; do
        [[ -f $root/configure && ! $input -nt $root/configure ]] || return 0
    done
    [[ $root/Makefile.am -nt $root/Makefile.in ]]
}

# check_switches VARIABLE...
check_switches()
{
    local name
    for name; do
        [[ ${!name-} =~ ^(yes|no|)$ ]] || die "$name is '${!name}', but must be yes or no"
    done
}

has() { command -v "$1" >/dev/null; }

# Whether system packages may be installed. sudo reports a user who has no right to it, so it is
# tried only for its usual groups, where it needs no password, or when SYSTEM_PACKAGES insists.
may_use_apt()
{
    [[ ${SYSTEM_PACKAGES-} != no ]] && has apt-get && has dpkg-query || return 1
    [[ $EUID == 0 || ${SYSTEM_PACKAGES-} == yes ]] && return
    has sudo && { [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]] || sudo -n true 2>/dev/null; }
}

# links SOURCE-TEXT FLAG...: whether the C compiler builds that.
links()
{
    local compiler dir status=0
    read -ra compiler <<<"${CC:-gcc} ${CPPFLAGS-} ${LDFLAGS-}"
    dir=$(mktemp -d)
    echo "$1" >"$dir/probe.c"
    "${compiler[@]}" -o "$dir/probe" "$dir/probe.c" "${@:2}" &>/dev/null || status=1
    rm -r "$dir"
    return "$status"
}

# has_library MODULE HEADER FUNCTION: whether pkg-config knows it, and the compiler can use it.
has_library()
{
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$1" 2>/dev/null) &&
        links "#include <$2>"$'\n'"void *volatile used = (void *)$3; int main(void) { return 0; }" "${flags[@]}"
}

has_mpi_header()
{
    "$1" -E -x c - <<<'#include <mpi.h>' &>/dev/null
}

has_opencl()
{
    links $'#include <clblast_c.h>\nint main(void) { return clGetPlatformIDs(0, 0, 0); }' -lOpenCL
}

has_fxt() { has_library 'fxt >= 0.3.13' fxt/fxt.h fxt_fdopen; }

# runpath_of MODULE...: prints their libraries' folders, where the loader would not look by itself.
runpath_of()
{
    local module
    for module; do pkg-config --variable=libdir "$module" 2>/dev/null || true; done |
        awk '/^\// && !/^(\/usr)?\/lib(64)?(\/|$)/ && !seen[$0]++ { printf "%s%s", count++ ? ":" : "", $0 }'
}

# download URL SHA256 FILE: FILE appears only once it is whole and right.
download()
{
    if has curl; then
        curl --fail --location --silent --show-error --retry 3 --connect-timeout 30 --output "$3.part" "$1"
    else
        wget --no-verbose --tries=3 --timeout=30 --output-document="$3.part" "$1"
    fi || { rm -f "$3.part"; return 1; }
    if [[ $(sha256sum <"$3.part") != "$2 "* ]]; then
        rm "$3.part"
        die "what came from $1 does not have the SHA-256 $2"
    fi
    mv "$3.part" "$3"
}
