# NumPy's and SciPy's own tests, from their wheels, and scripts for interpreters from conda-forge.
# shellcheck shell=bash disable=SC2154 # run sets the variables

python=${PYTHON:-$packages/python/bin/python}

install_python() {
    [[ -n ${PYTHON-} || -e $packages/python/has-scikit-learn ]] && return
    "$root/scripts/install-packages" python3-venv || exit
    step outside-python "Installing NumPy, SciPy and scikit-learn" install_wheels
}

install_wheels() {
    /usr/bin/python3 -m venv "$packages/python"
    "$python" -m pip install --only-binary :all: 'numpy==2.4.*' 'scipy==1.17.*' scikit-learn pytest hypothesis
    touch "$packages/python/has-scikit-learn"
}

pytest() {
    "$yoke" run "$python" -m pytest -q -p no:cacheprovider -m 'not slow' --pyargs "$1" -k "$2"
}

# These of NumPy's are so large that small tiles would be millions.
large='test_openblas_threading or test_large_svd_32bit'

group_numpy() {
    # It wants rounding errors so large that a matrix of rank 3 seems to have rank 4.
    local wants_errors='TestLstsq and test_rcond'
    install_python
    start numpy 4 'gemm gesv potrf geqrf orgqr heev geev gesvd gelsd' pytest numpy.linalg "not ($large or $wants_errors)"
    skip numpy-rcond "one test of lstsq, which depends on the order of rounding"
    [[ ${SIZES-} ]] && return
    start numpy-large 256 gesvd pytest numpy.linalg "$large"
    start numpy-products 64 'gemm syrk' pytest numpy._core.tests.test_multiarray 'Matmul or Dot'
}

group_scipy() {
    # These want two FP32 solutions within 6 roundings, which another order of operations misses.
    local too_tight='test_solve[float32-bdim2] or test_lu_solve[float32-bdim2]'
    install_python
    start scipy 16 'gemm symm hemm syrk herk syr2k her2k trmm trsm potrf potrs getrf getrs gesv
        getri geqrf orgqr ormqr gels heev gesvd trtrs gecon pocon trcon
        geev geqrt gemqrt geqp3 gelsd gelss gelsy sytrs sytri hetrs hetri' pytest scipy.linalg "not ($too_tight)"
    skip scipy-too-tight "two tests of test_batch.py, which depend on the order of rounding"
}

# The benchmark's calls, small. It verifies each result.
group_everyday() {
    install_python
    start everyday 32 'gemm syrk potrf potri gesv geqrf orgqr heev heevx hegv hegvx gesvd trtrs pocon geev gelsd geqp3 sytrs' \
        "$yoke" run "$python" "$root/scripts/benchmark_everyday.py" --child 0.02
}

# has_package NAME
has_package() {
    [[ -e $packages/$1/complete ]] && return
    command -v micromamba >/dev/null || { skip "$1" "micromamba is not installed"; return 1; }
    step "outside-$1" "Installing $1" micromamba create -y -p "$packages/$1" -c conda-forge "$1"
    touch "$packages/$1/complete"
}

group_octave() {
    has_package octave || return
    start octave 32 'gemm syrk potrf potri getrf getrs getri trtrs gecon geqrf orgqr geqp3 gelsd
        heev geev gesvd' env OCTAVE_HOME="$packages/octave" \
        "$yoke" run "$packages/octave/bin/octave-cli" --norc "$here/script.m"
}

group_r() {
    has_package r-base || return
    start r 32 'gemm syrk trsm potrf potri gesv getrf gecon geqp3 ormqr trtrs heevx geev gesvd' \
        "$yoke" run "$packages/r-base/bin/Rscript" "$here/script.R"
}

group_julia() {
    has_package julia || return
    start julia 32 'gemm syrk herk trsm potrf getrf getrs getri trtrs gels geqrt gemqrt geqp3
        sytrs heev heevx geev gesvd' \
        env JULIA_DEPOT_PATH="$packages/julia/depot:" "$packages/julia/bin/julia" --startup-file=no \
        "$here/script.jl" "$(dirname "$("$yoke" info | tail -n 1 | xargs)")"
}
