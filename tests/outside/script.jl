# Julia's linear algebra through libblastrampoline, checked by products with a vector, which never
# reach Yoke. The argument is the folder of the libraries.
using LinearAlgebra, Test

libraries = joinpath.(ARGS[1], ["libyoke_blas64.so.0", "libyoke_blas.so.0"])
foreach(BLAS.lbt_forward, libraries)
interface_of(path) = only(filter(l -> l.libname == path, BLAS.get_config().loaded_libs)).interface

results = @testset "Yoke" begin
    @test interface_of.(libraries) == [:ilp64, :lp64]
    for T in (Float32, Float64, ComplexF32, ComplexF64), n in (5, 150)
        A, B, x = randn(T, n, n) + 3 * sqrt(real(T)(n)) * I, randn(T, n, n), randn(T, n)
        S = Hermitian(A' * A)
        @test (A * B) * x ≈ A * (B * x)
        @test S * x ≈ A' * (A * x)
        @test S * (cholesky(S) \ B * x) ≈ B * x
        @test A * (A \ B * x) ≈ B * x
        @test inv(A) * (A * x) ≈ x
        @test BLAS.trsm('L', 'U', 'N', 'N', one(T), A, B) * x ≈ UpperTriangular(A) \ (B * x)
        @test A * (LAPACK.gels!('N', copy(A), copy(B))[2] * x) ≈ B * x
        values, V = LAPACK.syevd!('V', 'U', Matrix(S))
        @test V * (values .* (V' * x)) ≈ S * x
        values, V = eigen(S)
        @test V * (values .* (V' * x)) ≈ S * x
        values, V = eigen(B)
        @test B * (V * x) ≈ V * (values .* x)
        @test UpperTriangular(A) * (UpperTriangular(A) \ B * x) ≈ B * x
        tall, Y = [A; B], randn(T, 2n, 3)
        @test tall' * (tall * (tall \ Y)[:, 1]) ≈ tall' * Y[:, 1]
        @test tall' * (tall * (qr(tall) \ Y)[:, 1]) ≈ tall' * Y[:, 1]
        @test Symmetric(A) * (bunchkaufman(Symmetric(A)) \ B * x) ≈ B * x
        F = svd(B)
        @test F.U * (F.S .* (F.Vt * x)) ≈ B * x
        @test dot(x, x) ≈ sum(abs2, x)
        @test BLAS.iamax(T[1, 3, 2]) == 2
        @test_throws PosDefException cholesky(-S)
        @test_throws SingularException lu(zeros(T, n, n))
    end
end
println(results.n_passed, " checks")
