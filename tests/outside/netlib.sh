# Netlib's testers, from Debian's packages. They exit with 0 whatever they find, so their reports
# are read.
# shellcheck shell=bash disable=SC2154 # run sets the variables

netlib=${NETLIB:-/usr/lib/$(uname -m)-linux-gnu}

install_netlib() {
    [[ -n ${NETLIB-} ]] || "$root/scripts/install-packages" libblas-test liblapack-test libblas3 \
        libblas64-test liblapack64-test libblas64-3 || exit
}

# tester PROGRAM INPUT PASSES PATTERN: the report has that many lines with the pattern, and no fault.
tester() {
    "$yoke" run "$1" <"$2" >report 2>&1 || { cat report; return 1; }
    cat ./*.out >>report 2>/dev/null
    ! grep -E -B2 -A2 -i '\*\*\*|fail|suspect|illegal|yoke:' report || return
    local passes
    passes=$(grep -cE "$4" report)
    ((passes == $3)) || { cat report; echo "$passes parts passed, not $3"; return 1; }
    awk '{ gsub(/\(/, " "); for (i = 2; i <= NF; i++) if ($i ~ /^(CALLS|tests)/) total += $(i - 1) }
         END { print total " tests" }' report
}

# The CBLAS testers use the reference's own globals.
cblas_tester() {
    LD_LIBRARY_PATH=$(dirname "$1"):${LD_LIBRARY_PATH-} tester "$@"
}

group_blas() {
    local width type folder operations routines
    install_netlib
    for width in ${WIDTHS:-32 64}; do
        folder=$netlib/blas${width/32/}
        for type in ${TYPES:-s d c z}; do
            operations='gemm symm syrk syr2k trmm trsm' routines=6
            [[ $type == [cz] ]] && operations+=' hemm herk her2k' routines=9
            start "blas$width-$type" 4 "$operations" \
                tester "$folder/xblat3$type" "$folder/${type}blat3.in" $((2 * routines)) PASSED
            start "cblas$width-$type" 4 "$operations" \
                cblas_tester "$folder/x${type}cblat3" "$folder/${type}in3" $((3 * routines)) PASSED
        done
    done
}

# Netlib's input with only some of its paths. Few sizes are one each of empty, tiny and ragged, and
# one block size: 1, unless a third argument gives it.
linear_input() {
    awk -v few="${SIZES-}" -v paths="$2" -v block="${3-1}" '
        few && (NR == 2 || NR == 4) { $0 = 3 }
        few && (NR == 3 || NR == 5) { $0 = "0 2 11" }
        few && NR == 8 { $0 = 1 }
        few && NR == 9 { $0 = block }
        NR <= 16 || substr($1, 2) ~ paths' "$1"
}

# The line that counts the block sizes is the fourth for SEP and the generalized problem, and the fifth for SVD.
spectral_input() {
    awk -v few="${SIZES-}" -v line="$2" 'few && NR == line { $0 = 1 } 1' "$1"
}

# geevx's part is of no use: it judges only calls with condition numbers, which are forwarded.
geev_input() {
    awk '/^[SDCZ][A-Z][A-Z] +Data/ { wanted = substr($1, 2) == "EV" } wanted' "$1"
}

group_lapack() {
    local width type folder name method indefinite passes tile=16 rounds=5
    install_netlib
    [[ ${SIZES-} ]] && tile=6 rounds=1
    for width in ${WIDTHS:-32 64}; do
        folder=$netlib/lapack${width/32/}
        for type in ${TYPES:-s d c z}; do
            name=lapack$width-$type
            linear_input "$folder/${type}test.in" '^(GE|PO|TR)$' >"$work/$name.ge"
            linear_input "$folder/${type}test.in" '^(QR|LS)$' >"$work/$name.qr"
            linear_input "$folder/${type}test.in" '^(QP|QT|TS|HH)$' >"$work/$name.qp"
            # The tester reaches sytri only with a block as large as A.
            linear_input "$folder/${type}test.in" '^(SY|HE)$' 20 >"$work/$name.sy"
            geev_input "$folder/${type}ed.in" >"$work/$name.ev"
            spectral_input "$folder/sep.in" 4 >"$work/$name.sep"
            spectral_input "$folder/${type}sg.in" 4 >"$work/$name.sg"
            spectral_input "$folder/svd.in" 5 >"$work/$name.svd"
            # On OpenBLAS 0.3.21, slatrs3 fails its tests with or without Yoke.
            LD_LIBRARY_PATH=$netlib/blas${width/32/}:${LD_LIBRARY_PATH-} start "$name-ge-po-tr" "$tile" \
                'getrf getrs gesv getri potrf potrs posv potri trtri trtrs gecon pocon trcon' \
                tester "$folder/xlintst$type" "$work/$name.ge" 10 passed
            start "$name-qr-ls" "$tile" 'geqrf orgqr ormqr gels gelsd gelss gelsy' \
                tester "$folder/xlintst$type" "$work/$name.qr" 4 passed
            start "$name-qp-qt" "$tile" 'geqp3 geqrt gemqrt' tester "$folder/xlintst$type" "$work/$name.qp" 7 passed
            indefinite='sytrf sytrs sysv sytri' passes=4
            [[ $type == [cz] ]] && indefinite+=" ${indefinite//sy/he}" passes=8
            start "$name-sy-he" "$tile" "$indefinite" tester "$folder/xlintst$type" "$work/$name.sy" "$passes" passed
            # It wants the same bits with and without left vectors, which only the cores compute. On
            # some processors OpenBLAS alone misses that, so the short run leaves it out too.
            [[ ${YOKE_DEVICES-} == gpu || ${SIZES-} ]] ||
                start "$name-ev" 4 geev tester "$folder/xeigtst$type" "$work/$name.ev" 1 threshold
            for method in library tiled; do
                YOKE_EIGENSOLVER=$method start "$name-sep-$method" 8 'heev heevx' \
                    tester "$folder/xeigtst$type" "$work/$name.sep" $((2 * rounds)) threshold
                YOKE_EIGENSOLVER=$method start "$name-sg-$method" 5 'hegv hegvx hegst' \
                    tester "$folder/xeigtst$type" "$work/$name.sg" $((rounds > 1 ? 3 : 1)) threshold
                YOKE_EIGENSOLVER=$method start "$name-svd-$method" 16 gesvd \
                    tester "$folder/xeigtst$type" "$work/$name.svd" $((2 * rounds)) threshold
            done
        done
    done
}
