# ScaLAPACK's own testers and CP2K, from Debian's packages, on libyoke_scalapack.
# shellcheck shell=bash disable=SC2154 # run sets the variables

# shellcheck source=tests/mpi/launch.sh
source "$here/../mpi/launch.sh"
scalapack_testers=$netlib/scalapack/openmpi-tests

# answered ROUTINES: the engine has answered each on a square grid, and on an oblong one.
answered() {
    local routine
    for routine in $1; do
        grep -q "^yoke: $routine, .* on 2 x 2: answered by" log && grep -qE "^yoke: $routine, .* on (1 x [2-9]|[2-9] x 1): answered by" log ||
            ! echo "the engine never answered $routine on both kinds of grid" || return
    done
}

# scalapack_tester PROGRAM ROUTINES. Its input file is Debian's, less the iterative refinement: in
# ScaLAPACK 2.2.1 that reads a variable that is not set, and often hangs by itself. The
# inverses' gets a square grid.
scalapack_tester() {
    cp "$scalapack_testers"/*.dat "$scalapack_testers"/PBLAS/*3TST.dat . &&
        sed -i 's/^T\(.*Iter. Ref.\)/F\1/' LU.dat LLT.dat &&
        sed -i '/values of Q/s/^1 1/1 2/' INV.dat || return
    on 4 env -u YOKE_TRACE YOKE_VERBOSE=1 "$yoke" run "$scalapack_testers/$1" >report 2>log || { cat report; return 1; }
    answered "$2" || return
    awk '/tests completed and passed/ { passed += $1 } /tests completed and failed/ { failed += $1 }
         $1 == "|" && $3 ~ /^[0-9]+$/ { passed += $4; failed += $5 } /FAILED +\*|ERROR/ { failed++ }
         END { print passed + 0 " tests passed, and " failed + 0 " failed"; exit failed || !passed }' report
}

group_scalapack() {
    local type p sy level3 tester tile
    has_ranks || { skip scalapack "it needs libyoke_mpi, and Open MPI's mpirun"; return; }
    "$root/scripts/install-packages" scalapack-mpi-test || exit
    for type in ${TYPES:-s d c z}; do
        p=p$type sy=sy level3="${p}gemm ${p}symm ${p}syrk ${p}syr2k ${p}trmm ${p}trsm"
        [[ $type == [cz] ]] && sy=he level3+=" ${p}hemm ${p}herk ${p}her2k"
        local -A routines=([PBLAS/${type}pb3tst]=$level3 [x${type}lu]="${p}getrf ${p}getrs"
            [x${type}llt]="${p}potrf ${p}potrs" [x${type}inv]="${p}potri ${p}trtri"
            [x${type}sep]="$p${sy}evd $p${sy}evx" [x${type}gsep]="$p${sy}gvx" [x$type${sy}evr]="$p${sy}evr")
        for tester in "${!routines[@]}"; do
            [[ $tester == *evr ]] && tile=100 || tile=8 # it has matrices of order 500
            JOBS=1 start "${tester#*/}" "$tile" '' scalapack_tester "$tester" "${routines[$tester]}"
        done
    done
}

energy_from() {
    OMP_NUM_THREADS=1 on "$@" cp2k.psmp "$here/water.inp" >report 2>log && awk '/ENERGY\| Total/ { print $NF }' report | grep .
}

same_energy() {
    local own ours
    own=$(energy_from "$1") || { tail report log; return 1; }
    ours=$(energy_from "$1" env -u YOKE_TRACE YOKE_MIN_SIZE=16 YOKE_VERBOSE=1 "$yoke" run) || { tail report log; return 1; }
    local solved
    solved=$(grep -c '^yoke: pdsyevd, .*answered by' log)
    grep -qE "converged in +$solved steps" report || ! echo "the engine solved $solved eigenproblems, not one in each step" || return
    awk -v own="$own" -v ours="$ours" 'BEGIN { print ours " against " own; exit (ours - own) ^ 2 > 1e-20 }'
}

group_cp2k() {
    has_ranks || { skip cp2k "it needs libyoke_mpi, and Open MPI's mpirun"; return; }
    "$root/scripts/install-packages" cp2k cp2k-data || exit
    for ranks in 1 2 4; do JOBS=1 start "cp2k-$ranks" 32 '' same_energy "$ranks"; done
}
