"""Yoke's recipe for Spack 1.0 or later. It is untried: see docs/installing.md."""

# mypy: disable-error-code="import-not-found, misc"
from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Yoke(AutotoolsPackage, CudaPackage):
    """Asynchronous linear algebra on the cores and the GPUs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parent.joinpath("../../../../../..").resolve().as_uri()

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("fortran", default=True, description="The Fortran module")
    variant("mpi", default=True, description="Distributed matrices")
    variant("opencl", default=False, description="The OpenCL back end")
    variant("fxt", default=False, description="Paje traces and task graphs")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("binutils", type="build")
    depends_on("check@0.15:", type="test")

    depends_on("hwloc@2:")
    depends_on("jansson@2.13:")
    # libyoke links the static library, and calls it from many threads.
    depends_on("openblas@0.3.21: threads=pthreads +pic +fortran ~ilp64 symbol_suffix=none")
    depends_on("starpu@1.4.7:1.4 +shared ~simgrid ~blocking")
    depends_on("starpu+cuda", when="+cuda")
    depends_on("starpu~cuda", when="~cuda")
    depends_on("starpu+mpi", when="+mpi")
    depends_on("starpu+opencl", when="+opencl")
    depends_on("starpu+fxt", when="+fxt")
    depends_on("starpu~fxt", when="~fxt")
    # No release of StarPU up to 1.4.12 compiles with CUDA 13.
    depends_on("cuda@12", when="+cuda")
    depends_on("mpi", when="+mpi")
    depends_on("clblast", when="+opencl")
    depends_on("opencl", when="+opencl")
    depends_on("fxt@0.3.13:", when="+fxt")

    conflicts("%gcc@:7", msg="Yoke needs GCC 8 or later")

    def configure_args(self) -> list[str]:
        """Name each dependency, so that configure takes none from the machine."""
        spec = self.spec
        cuda = spec["cuda"].prefix if spec.satisfies("+cuda") else "no"
        mpicc = spec["mpi"].mpicc if spec.satisfies("+mpi") else "no"
        arguments = [
            f"--with-starpu={spec['starpu'].prefix}",
            f"--with-cuda={cuda}",
            f"--with-mpi={mpicc}",
            *self.with_or_without("fortran"),
            *self.with_or_without("opencl"),
        ]
        if spec.satisfies("+cuda") and not spec.satisfies("cuda_arch=none"):
            flags = self.cuda_flags(spec.variants["cuda_arch"].value)
            arguments.append(f"NVCCFLAGS=-O2 {' '.join(flags)}")
        return arguments
