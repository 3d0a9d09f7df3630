# Uses the installed package: the command, the examples in C and Fortran, and the drop-in.
# shellcheck shell=bash
set -euxo pipefail
examples=$PREFIX/share/yoke/examples
shows() { "${@:2}" | tee output && grep -q "$1" output; }

shows 'OpenBLAS kernel' yoke info
shows '^ *yoke  *[0-9]' yoke bench gemm 500 --baselines none

read -ra flags < <(pkg-config --cflags --libs yoke)
"$CC" -o solve "$examples/solve.c" "${flags[@]}" -lm
shows '(right)' ./solve 1500

read -ra flags < <(pkg-config --cflags --libs yoke-fortran)
"$FC" -o monte_carlo "$examples/monte_carlo.f90" "${flags[@]}"
shows '(right)' ./monte_carlo 12 50 3

"$CC" -o unchanged yoke/tests/dropin/program.c -L"$PREFIX/lib" -Wl,-rpath,"$PREFIX/lib" -l:libopenblas.so.0 -ldl -pthread
YOKE_MIN_SIZE=1 shows 'right, by the engine' yoke run ./unchanged solve
