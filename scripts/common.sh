# What the scripts share: the checkout's path, messages, logged steps, and finding CUDA and the mirror.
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

# Prints the CUDA toolkit's prefix, or nothing. It must agree with m4/yoke_cuda.m4.
find_cuda()
{
    local nvcc
    if nvcc=$(PATH=$PATH${CUDA_HOME:+:$CUDA_HOME/bin}:/usr/local/cuda/bin type -P nvcc); then
        dirname "$(dirname "$nvcc")"
    fi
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
