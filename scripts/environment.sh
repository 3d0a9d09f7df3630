# Source it to use what get-dependencies took from conda-forge. If it took nothing, this does nothing.
# shellcheck shell=bash

yoke_conda=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)/.deps/conda
if [[ -d $yoke_conda/conda-meta ]]; then
    # Each was missing or unusable in the environment, so these come first.
    [[ $PATH == "$yoke_conda/bin:"* ]] || export PATH=$yoke_conda/bin:$PATH
    [[ ${PKG_CONFIG_PATH-} == "$yoke_conda/"* ]] ||
        export PKG_CONFIG_PATH=$yoke_conda/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    # conda-forge's aclocal does not look where the machine's pkg-config keeps pkg.m4.
    if [[ -x $yoke_conda/bin/aclocal && ${ACLOCAL_PATH-} != "$yoke_conda/"* ]]; then
        ACLOCAL_PATH=$yoke_conda/share/aclocal${ACLOCAL_PATH:+:$ACLOCAL_PATH}
        export ACLOCAL_PATH=$ACLOCAL_PATH:/usr/share/aclocal
    fi
fi
