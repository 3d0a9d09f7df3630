# Builds the conda package. A cluster's own MPI cannot be known here, and conda-forge has no FxT.
# shellcheck shell=bash
set -euo pipefail
export SYSTEM_PACKAGES=no WITH_FORTRAN=yes WITH_MPI=no WITH_OPENCL=no WITH_TRACING=no
export STARPU_SOURCE=$SRC_DIR/starpu

# conda keeps nvcc with the build's tools and CUDA's libraries with the host's. StarPU wants one toolkit.
if [[ $WITH_CUDA == yes ]]; then
    toolkit=$SRC_DIR/toolkit target=$PREFIX/targets/$(uname -m)-linux
    mkdir -p "$toolkit/bin"
    ln -s "$target"/{include,lib} "$toolkit"
    printf '#!/bin/sh\nexec %s "$@"\n' "$BUILD_PREFIX/bin/nvcc" >"$toolkit/bin/nvcc"
    chmod +x "$toolkit/bin/nvcc"
    export PATH=$toolkit/bin:$PATH
fi

"$SRC_DIR/yoke/quickstart" install "$PREFIX"
rm "$PREFIX"/lib/libyoke*.la
# The headers of Yoke's users include none of StarPU's.
rm -r "$PREFIX"/lib/yoke/starpu/{include,lib/pkgconfig}
sed -i "s|$SRC_DIR/toolkit/lib|$PREFIX/lib|" "$PREFIX"/lib/{pkgconfig/yoke.pc,cmake/Yoke/YokeConfig.cmake}
