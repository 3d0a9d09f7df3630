# Starts ranks for the tests with Open MPI, on this machine alone.
# shellcheck shell=bash
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
# Open MPI 5 leaves the placing of ranks to PRRTE, which has variables of its own.
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_mpi_yield_when_idle=1 OPENBLAS_NUM_THREADS=1

has_ranks() { [[ -e libyoke_mpi.la && $(mpirun --version 2>&1) == *'Open MPI'* ]]; }

# on RANKS [MPIRUN-OPTION]... COMMAND...
on() { timeout -k 5 "${RANKS_TIMEOUT:-120}" mpirun -np "$@" </dev/null; }

# suite_on RANKS ARGUMENT...: adds its counts to those of tests/support/expect.sh, and leaves its output.
suite_on() {
    local counts='([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$'
    if suite_output=$(on "$1" tests/mpi/suite "${@:2}" 2>&1) && [[ $suite_output =~ $counts ]]; then
        passed=$((passed + BASH_REMATCH[1])) skipped=$((skipped + BASH_REMATCH[3]))
    else
        failed=$((failed + 1))
        printf 'FAILED: the suite on %s\n%s\n' "$*" "$suite_output"
    fi
}
