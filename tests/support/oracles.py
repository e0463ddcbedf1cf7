"""Reference implementations that follow the papers literally. None of them uses rmtlib."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 50


# Paper 1: estimators


def compute_covariance(X, center):
    """Compute the sample covariance, with divisor n − 1 if `center` and n otherwise."""
    return np.atleast_2d(np.cov(X, rowvar=False)) if center else X.T @ X / len(X)


def compute_square_root(S):
    """Compute the positive semidefinite root. Eigenvalues at rounding level count as zero."""
    values, vectors = np.linalg.eigh(S)
    return vectors * np.sqrt(np.where(values > 1e-13 * values[-1], values, 0)) @ vectors.T


def pca(X, center=False):
    """Return descending eigenvalues, and eigenvectors as rows."""
    values, vectors = np.linalg.eigh(compute_covariance(X, center))
    return values[::-1], vectors.T[::-1]


def product_pca(X1, X2, center=False):
    """Return the λ̂ⱼ of eq. (3), and the γ̂ⱼ as rows."""
    first_root = compute_square_root(compute_covariance(X1, center))
    second_root = compute_square_root(compute_covariance(X2, center))
    U, values, Vt = np.linalg.svd(first_root @ second_root)
    with np.errstate(invalid="ignore"):  # in the null space û + v̂ may vanish
        return values, (U.T + Vt) / np.linalg.norm(U.T + Vt, axis=1, keepdims=True)


def debias_eq_8(values, c, j):
    """Compute λ̂ⱼᶜ, with j counted from 1."""
    z = values[j - 1] ** 2
    s = np.sum(1 / (values[j:] ** 2 - z)) / (len(values) - j)
    return -1 / ((2 * c * s + (2 * c - 1) / z) * values[j - 1])


def debias_bai_ding(values, c, j, power=1):
    """Compute λ̃ⱼᶜ, with j counted from 1. The printed formula has power=2."""
    z = values[j - 1] ** power
    m = np.sum(1 / (values[j:] - z)) / (len(values) - j)
    return -1 / (c * m + (c - 1) / z)


def sample_spiked(rng, n, p, spikes=()):
    """Draw Gaussian rows with covariance diag(spikes, 1, …, 1)."""
    return rng.standard_normal((n, p)) * np.sqrt(np.r_[spikes, np.ones(p - len(spikes))])


def compute_spectrum(X, product):
    """Compute all p values of a method. X₁X₂ᵀ has the non-zero singular values of Ŝ₁^½Ŝ₂^½."""
    n, p = X.shape
    if product:
        values = np.linalg.svd(X[: n // 2] @ X[n // 2 :].T, compute_uv=False)[:p] / (n / 2)
    else:
        values = np.linalg.eigvalsh(X.T @ X if n > p else X @ X.T)[::-1] / n
    return np.pad(values, (0, p - values.size))


def compute_eq_23_spikes(c):
    """Compute the two population spikes of eq. (23)."""
    return np.array([10, 5]) * np.sqrt(1 + c + np.sqrt(c**2 + 4 * c))


# Paper 1: laws


def psi(lam, c, atoms, weights):
    """Evaluate eq. (6), for Python or mpmath numbers, real or complex."""
    return lam * (1 + c * np.sum(weights * atoms / (lam - atoms)))


def _evaluate_silverstein(m, c, t, w):
    """Evaluate the right side of eq. (5) at the companion transform m, and its slope."""
    ratio = t / (1 + t * m)
    return -1 / m + c * np.sum(w * ratio), 1 / m**2 - c * np.sum(w * ratio * ratio)


def _evaluate_nested_silverstein(inner, c, t, w):
    """Evaluate eq. (5) for F_{2c,F} with F = F_{2c,H²}, at F's own companion transform.

    Returns z, its slope and the outer companion transform m. The integral of t/(1 + tm) over F
    comes from F's Stieltjes transform at y = −1/m.
    """
    y, y_slope = _evaluate_silverstein(inner, 2 * c, t * t, w)
    stieltjes = (inner - (2 * c - 1) / y) / (2 * c)
    z = y + 2 * c * (-y) * (1 + y * stieltjes)
    return z, -2 * y * y_slope * inner - y * y, -1 / y


def compute_density(x, c, atoms, weights, product):
    """Compute the density of Theorem 1(a) at one point of the support, to about 20 digits.

    Eq. (5) has one solution in the upper half plane. Continuation in floats tracks it from far
    above the real axis, and Newton's method in mpmath refines it.
    """
    t = np.asarray(atoms, float)
    w = np.asarray(weights, float)
    equation = _evaluate_nested_silverstein if product else _evaluate_silverstein
    power = 2 if product else 1
    target = x**power
    initial_height = 100 * ((1 + c) * t.max()) ** power
    m = -1 / (target + 1j * initial_height)
    for height in np.geomspace(initial_height, 1e-7 * target, 150):
        for _ in range(2):
            z, slope = equation(m, c, t, w)[:2]
            m -= (z - target - 1j * height) / slope

    t, w = (np.array([mp.mpf(value) for value in array]) for array in (t, w))
    w /= w.sum()
    c, x = map(mp.mpf, (c, x))
    m = mp.mpc(m)
    for _ in range(20):
        z, slope, *outer = equation(m, c, t, w)
        step = (z - x**power) / slope
        if abs(step) < 1e-22 * abs(m.imag):
            break
        m -= step
    else:
        raise ArithmeticError(f"Newton's method did not converge in 20 steps at x={x}, c={c}")
    assert all(root.imag > 0 for root in [m, *outer])
    return float(2 * x * outer[0].imag / (mp.pi * 2 * c) if product else m.imag / (mp.pi * c))


def compute_alpha_beta(c, variance=1, sqrt=mp.sqrt):
    """Compute Theorem 4's α and β."""
    middle = 2 + 10 * c - c**2
    root = sqrt(c * (c + 4) ** 3)
    return (middle - root) / 2 * variance**2, (middle + root) / 2 * variance**2


def compute_kappa_bases(t, c, variance=1):
    """Compute the two numbers that Theorem 4's κ raises to the power 2/3."""
    t, c, s2 = map(mp.mpf, (t, c, variance))
    alpha, beta = compute_alpha_beta(c, s2)
    first = t * mp.sqrt((t**2 - alpha) * (beta - t**2))
    second = (9 * (c + 1) * s2 * t**2 + (2 * c - 1) ** 3 * s2**3) / (3 * mp.sqrt(3))
    return first + second, first - second


def g(t, c, variance=1):
    """Evaluate the density of Theorem 4, part 1(a), inside the support."""
    t, c, s2 = map(mp.mpf, (t, c, variance))
    alpha, beta = compute_alpha_beta(c, s2)
    kappa = sum(mp.cbrt(base**2) for base in compute_kappa_bases(t, c, s2))
    kappa += (3 * t**2 + (2 * c - 1) ** 2 * s2**2) / 3
    return float(mp.sqrt((t**2 - alpha) * (beta - t**2)) / (kappa * mp.pi * c * s2))


def f(t, c, variance=1):
    """Evaluate the density of Theorem 4, part 2(a), inside the support."""
    t, c, s2 = map(mp.mpf, (t, c, variance))
    a = s2 * (1 - mp.sqrt(c)) ** 2
    b = s2 * (1 + mp.sqrt(c)) ** 2
    return float(mp.sqrt((t - a) * (b - t)) / (2 * t * mp.pi * c * s2))


def compute_product_edges(c, variance=1):
    """Compute Theorem 4's a and b."""
    c = mp.mpf(c)
    root = mp.sqrt(c**2 + 4 * c)
    a = mp.sqrt(1 + c - root) * (1 - (root + c) / 2) if c < 0.5 else 0
    return float(variance * a), float(variance * mp.sqrt(1 + c + root) * (1 + (root - c) / 2))


# Paper 2


def A(x, c, variances, proportions):
    """Evaluate A of eq. (3)."""
    return 1 - c * sum(p * v**2 / (x - v) ** 2 for v, p in zip(variances, proportions))


def B(x, c, theta, variances, proportions):
    """Evaluate B of eq. (3)."""
    return 1 - c * theta**2 * sum(p / (x - v) for v, p in zip(variances, proportions))


def compute_recovery(c, theta, variances, proportions):
    """Compute β by bisection, and A(β)/(βB′(β)), which may be negative, by differencing."""
    c, theta = map(mp.mpf, (c, theta))
    v = [mp.mpf(value) for value in variances]
    low = max(v)
    high = max(v) + 2 * c * theta**2
    for _ in range(150):
        beta = (low + high) / 2
        if B(beta, c, theta, v, proportions) < 0:
            low = beta
        else:
            high = beta
    slope = mp.diff(lambda x: B(x, c, theta, v, proportions), beta)
    return float(beta), float(A(beta, c, v, proportions) / (beta * slope))


def sample_heteroscedastic(rng, d, counts, amplitudes, variances):
    """Draw model (1) with ũᵢ = eᵢ: Y, shape (d, n), and Z, shape (n, k)."""
    Z = rng.standard_normal((sum(counts), len(amplitudes)))
    Y = rng.standard_normal((d, len(Z))) * np.sqrt(np.repeat(variances, counts))
    Y[: len(amplitudes)] += (Z * amplitudes).T
    return Y, Z


def simulate_recovery(rng, trial_count, d, counts, amplitudes, variances, field="real", weights=1):
    """Run PCA on model (1) with ũᵢ = eᵢ and descending `amplitudes`.

    Returns each trial's recoveries, crosstalks and eigenvalues, with shape (trials, 3, k).
    """
    n = sum(counts)
    k = len(amplitudes)

    def sample_gaussian(row_count):
        values = rng.standard_normal((trial_count, row_count, n))
        if field == "real":
            return values
        return (values + 1j * rng.standard_normal(values.shape)) / 2**0.5

    Y = sample_gaussian(d) * np.sqrt(np.repeat(variances, counts))
    Y[:, :k] += np.array(amplitudes)[:, None] * sample_gaussian(k)
    Y *= np.sqrt(np.repeat(np.broadcast_to(weights, len(counts)), counts))
    eigenvalues, U = np.linalg.eigh(Y @ Y.conj().mT / n)
    squared_overlaps = abs(U[:, :, ::-1][:, :k, :k]) ** 2
    has_equal_amplitude = np.equal.outer(amplitudes, amplitudes)
    component = np.sum(squared_overlaps * has_equal_amplitude, axis=1)
    crosstalk = np.sum(squared_overlaps * ~has_equal_amplitude, axis=1)
    return np.stack([component, crosstalk, eigenvalues[:, ::-1][:, :k]], axis=1)


# Monte Carlo


def assert_mean_near(draws, expected, bias=0.0):
    """Assert that the mean over axis 0 is within 4 standard errors, plus a finite-size `bias`."""
    draws = np.asarray(draws)
    error = abs(draws.mean(axis=0) - expected)
    tolerance = 4 * draws.std(axis=0, ddof=1) / np.sqrt(len(draws)) + bias
    assert np.all(error <= tolerance), f"{draws.mean(axis=0)} is not {expected} ± {tolerance}"
