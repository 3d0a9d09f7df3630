% Octave's linear algebra, checked by products with a vector, which never reach Yoke.
randn("seed", 1);
n = 150;
checks = 0;
for complex = [false, true]
  A = randn(n) + complex * 1i * randn(n);
  B = randn(n) + complex * 1i * randn(n);
  x = randn(n, 1);
  S = A' * A + eye(n);
  R = chol(S);
  [L, U, P] = lu(A);
  [Q, T] = qr(A);
  [V, D] = eig(S);
  [W, Z, Y] = svd(A);
  [X, E] = eig(A);
  [Qp, Tp, Pp] = qr(A);
  tall = [A; B];
  y = randn(2 * n, 1);
  S2 = S;
  S2(100, 100) = -1;
  [R2, p] = chol(S2);
  assert(p, 100);
  pairs = {(A * B) * x, A * (B * x); S * x, A' * (A * x) + x; R' * (R * x), S * x;
           L * (U * x), P * (A * x); A * ((A \ B) * x), B * x; inv(A) * (A * x), x;
           Q * (T * x), A * x; V * (D * (V' * x)), S * x; W * (Z * (Y' * x)), A * x;
           A * (X * x), X * (E * x); Qp * (Tp * x), A * (Pp * x); inv(S) * (S * x), x;
           R * ((R \ B) * x), B * x; tall' * (tall * (tall \ y)), tall' * y;
           R2' * (R2 * x(1:99)), S(1:99, 1:99) * x(1:99)};
  for i = 1:rows(pairs)
    assert(norm(pairs{i, 1} - pairs{i, 2}) < 1e-10 * norm(pairs{i, 2}), "check %d failed", i);
    checks += 1;
  end
end
printf("%d checks\n", checks);
