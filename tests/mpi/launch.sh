# Starts ranks for the tests with Open MPI, on this machine alone.
# shellcheck shell=bash
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
export OMPI_MCA_mpi_yield_when_idle=1 OPENBLAS_NUM_THREADS=1

has_ranks() { [[ -e libyoke_mpi.la && $(mpirun --version 2>&1) == *'Open MPI'* ]]; }

# on RANKS [MPIRUN-OPTION]... COMMAND...
on() { timeout -k 5 "${RANKS_TIMEOUT:-120}" mpirun -np "$@" </dev/null; }
