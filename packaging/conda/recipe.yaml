# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build-conda
context:
  version: 0.1.0
  starpu_source: ${{ env.get("STARPU_SOURCE", default="") }}

package:
  name: yoke
  version: ${{ version }}

# conda-forge has no StarPU, so the package keeps a patched one to itself, in lib/yoke/starpu.
source:
  - path: ../..
    target_directory: yoke
  - if: starpu_source
    then:
      path: ${{ starpu_source }}
      target_directory: starpu
    else:
      url: https://files.inria.fr/starpu/starpu-1.4.7/starpu-1.4.7.tar.gz
      sha256: 1eb3df551089153fe6e0b172ad95118434b4a81ea9eaa5a2c38725d0db53b13e
      target_directory: starpu

build:
  number: 0
  string: ${{ "cpu" if cuda == "none" else "cuda" ~ cuda | version_to_buildstring }}_h${{ hash }}_0
  skip: not linux
  variant:
    # Where there is a driver, the solver takes the build for CUDA.
    down_prioritize_variant: ${{ 1 if cuda == "none" else 0 }}
  script:
    file: build.sh
    env:
      WITH_CUDA: ${{ "no" if cuda == "none" else "yes" }}
      CONFIGURE_FLAGS: ${{ env.get("CONFIGURE_FLAGS", default="") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - autoconf
    - automake
    - libtool
    - make
    - patch
    - pkg-config
    - if: cuda != "none"
      then: cuda-nvcc_${{ target_platform }} ${{ cuda }}.*
  host:
    - jansson
    - libhwloc
    - openblas ==0.3.34 *pthreads*
    # hwloc.pc requires these two's files.
    - libxml2-devel
    - zlib
    - if: cuda != "none"
      then:
        - cuda-version ${{ cuda }}.*
        - cuda-cudart-dev
        - cuda-driver-dev
        - libcublas-dev
        - libcusolver-dev
        - libcusparse-dev
  run:
    # The drop-in's small calls go to it, in a program that has no BLAS of its own.
    - libopenblas
    - if: cuda != "none"
      then: __cuda
  ignore_run_exports:
    from_package:
      - libxml2-devel
      - zlib
  run_exports:
    - ${{ pin_subpackage("yoke", upper_bound="x.x") }}

tests:
  - package_contents:
      bin: [yoke]
      lib: [yoke, yoke_blas, yoke_blas64, yoke_fortran]
      include: [yoke.h, yoke.hpp]
  - script:
      file: test.sh
    files:
      source:
        - yoke/tests/dropin/program.c
        - yoke/tests/dropin/integer.h
    requirements:
      run:
        - ${{ compiler("c") }}
        - ${{ compiler("fortran") }}
        - ${{ stdlib("c") }}
        - pkg-config

about:
  summary: Asynchronous linear algebra on the cores and the GPUs
  license: BSD-3-Clause AND LGPL-2.1-or-later
  license_file:
    - yoke/LICENSE
    - starpu/COPYING.LGPL
