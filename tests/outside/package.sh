# The Python package: its own tests, and NumPy's and SciPy's under python -m yoke.
# shellcheck shell=bash disable=SC2154 # run and languages.sh set the variables

checkouts_package=(env PYTHONPATH="$root/python" YOKE_BUILD="$PWD" PYTHONDONTWRITEBYTECODE=1)

pytest_under_package() {
    "${checkouts_package[@]}" "$python" -m yoke -m pytest -q -p no:cacheprovider -m 'not slow' --pyargs "$@"
}

# The drop-in never calls logdet, convert, mirror or column_norms, so those show yoke.linalg at work.
group_package() {
    install_python
    start package auto '' "${checkouts_package[@]}" env -u YOKE_TRACE -u YOKE_MIN_SIZE \
        "$python" -m pytest -q -p no:cacheprovider "$root/python/tests"
    start package-everyday 32 'gemm gesv potri heev hegvx gesvd trtrs pocon geev gelsd geqp3 mirror column_norms' \
        "${checkouts_package[@]}" "$python" -m yoke "$root/scripts/benchmark_everyday.py" --child 0.02
    [[ ${SIZES-} ]] && return
    start package-numpy 4 'gesv getrs potrf geqrf orgqr heev geev gesvd gelsd logdet convert column_norms' \
        pytest_under_package numpy.linalg -k "not ($large)"
    start package-numpy-large 256 gesvd pytest_under_package numpy.linalg -k "$large"
    start package-scipy 16 'potrf potri getri gecon trtrs geqp3 heevx hegvx geev gesvd gelsy logdet mirror column_norms' \
        pytest_under_package scipy.linalg
}
