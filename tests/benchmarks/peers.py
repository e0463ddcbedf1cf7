"""Time rmtlib beside its peers, on the same inputs and threads, and check both sides' accuracy.

`make bench` runs every job, after installing the peers that need an environment of their own.
The exit status is 1 if a job cannot run, or if rmtlib's error exceeds the job's tolerance.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq

import rmtlib as rmt

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
SUPPORT_DIRECTORY = BENCHMARK_DIRECTORY.parent / "support"
sys.path.insert(0, str(SUPPORT_DIRECTORY))
import oracles  # noqa: E402

PEER_DIRECTORY = BENCHMARK_DIRECTORY.parents[1] / ".peers"
FREEALG_PYTHON = PEER_DIRECTORY / "freealg@0.12.2/bin/python"
SCIKIT_RMT_PYTHON = PEER_DIRECTORY / "scikit-rmt@2.1.1/bin/python"
POINT_STRIDE = 100  # the references are slow, so only every 100th point is checked
GRID_STRIDE = 4507  # the same for a grid: 20 points, in different rows and columns
EIGENVALUE_COUNT = 90  # the number of leading eigenvalues that are checked


@dataclass
class Implementation:
    """One side of a comparison, as source code for `timer.py`."""

    name: str
    setup: str
    timed_expression: str
    result_expression: str = "value"
    compute_reference: Callable | None = None  # maps the job's input variables to the exact result
    python: Path = Path(sys.executable)
    trial_count: int = 1  # in one evaluation


@dataclass
class Job:
    """One row of the table. `inputs` is source code that both implementations run first."""

    name: str
    inputs: str
    ours: Implementation
    peer: Implementation
    thread_count: int = os.cpu_count()
    tolerance: float = 1e-9

    def compare_results(self, our_result, peer_result):
        """Return rmtlib's error, and the text of the table's two error columns."""
        variables = {"np": np}
        exec(self.inputs, variables)
        reference_functions = {self.ours.compute_reference, self.peer.compute_reference}
        if reference_functions == {None}:
            return 0, "– | –"
        references = {function: function(variables) for function in reference_functions}
        our_error = compute_relative_error(our_result, references[self.ours.compute_reference])
        peer_error = compute_relative_error(peer_result, references[self.peer.compute_reference])
        return our_error, f"{our_error:.0e} | {peer_error:.0e}"


class MonteCarloJob(Job):
    """A job whose results are random, with shape (studies, trials)."""

    def compare_results(self, our_result, peer_result):
        """Return the difference of the two means in standard errors, and its text."""
        variance = our_result.var(axis=1).mean()
        standard_error = np.sqrt(variance * (1 / our_result.size + 1 / peer_result.size))
        z_score = abs(our_result.mean() - peer_result.mean()) / standard_error
        return z_score, f"{z_score:.1f} SE apart | –"


def compute_relative_error(result, reference):
    """Return the largest absolute error, divided by the largest reference value."""
    return abs(result - reference).max() / abs(np.asarray(reference)).max()


def make_rmtlib(timed_expression, result_expression="value", setup="", **options):
    """Describe rmtlib's side of a job."""
    setup = f"import rmtlib as rmt\n{setup}"
    return Implementation("rmtlib", setup, timed_expression, result_expression, **options)


def make_scikit_learn(arguments, result_expression, compute_reference):
    """Describe scikit-learn's side of a job: `PCA(arguments).fit(X)`."""
    return Implementation(
        f"scikit-learn's PCA({arguments})",
        "from sklearn.decomposition import PCA",
        f"PCA({arguments}).set_params(random_state=0).fit(X)",
        result_expression,
        compute_reference,
    )


# Simulation

TRIAL_INPUTS = """
d = {d}
noisy_counts = np.arange(11) * d
counts = np.c_[10 * d - noisy_counts, noisy_counts]
model = dict(amplitudes=[1, 0.8], variances=[0.1, 3.25])
rng = np.random.default_rng(0)
"""
DENSE_TRIAL_SETUP = """
from oracles import sample_heteroscedastic
def run_trial(study_counts):
    Y, _ = sample_heteroscedastic(rng, d, study_counts.tolist(), **model)
    return np.linalg.eigh(Y @ Y.T).eigenvectors[0, -1] ** 2
"""


def iter_trial_jobs():
    """Yield the trials of the second paper's Figure 1, at 11 values of p₂."""
    for d, band_trials, dense_trials in (1000, 500, 1), (100, 2000, 40):
        ours = make_rmtlib(
            f"rmt.simulate_recovery(d=d, counts=counts, trials={band_trials}, rng=0, **model)",
            "value.component[..., 0]",
            trial_count=11 * band_trials,
        )
        peer = Implementation(
            "Gram matrix + eigh",
            DENSE_TRIAL_SETUP,
            f"[[run_trial(row) for _ in range({dense_trials})] for row in counts]",
            trial_count=11 * dense_trials,
        )
        name = f"Heteroscedastic trial, d = {d:,}"
        yield MonteCarloJob(name, TRIAL_INPUTS.format(d=d), ours, peer, thread_count=1, tolerance=4)


# Laws

DENSITY_INPUTS = """
t = np.array({atoms})
w = np.ones(t.size) / t.size
x = np.linspace(0.6, 16, 1000)
"""
CHECKED_POINTS = f"np.ravel(value)[::{POINT_STRIDE}]"
RMTLIB_LAW_SETUP = "law = rmt.MarchenkoPastur(p_over_n=0.25)"
FREEALG_LAW_SETUP = """
from freealg.distributions import MarchenkoPastur
law = MarchenkoPastur(0.25)
"""
SCIKIT_RMT_LAW_SETUP = """
from skrmt.ensemble.spectral_law import MarchenkoPasturDistribution
law = MarchenkoPasturDistribution(ratio=0.25)
"""


def compute_exact_density(variables):
    """Solve eq. (5) in mpmath at the checked points, for c = 0.4."""
    return [
        oracles.compute_density(x, 0.4, variables["t"], variables["w"], product=False)
        for x in variables["x"][::POINT_STRIDE]
    ]


def iter_density_jobs():
    """Yield the construction of a law with several atoms, and its density at 1,000 points."""
    ours = make_rmtlib(
        "rmt.MarchenkoPastur(p_over_n=0.4, population=rmt.Spectrum(t, w)).pdf(x)",
        CHECKED_POINTS,
        compute_reference=compute_exact_density,
    )
    peer = Implementation(
        "freealg",
        "from freealg.distributions import DeformedMarchenkoPastur",
        "DeformedMarchenkoPastur(t, w, 0.4).density(x)",
        CHECKED_POINTS,
        compute_exact_density,
        FREEALG_PYTHON,
    )
    for atom_count, atoms in (3, "[1.0, 3, 10]"), (100, "np.linspace(1, 10, 100)"):
        inputs = DENSITY_INPUTS.format(atoms=atoms)
        yield Job(f"Density with set-up, {atom_count} atoms", inputs, ours, peer)


def compute_exact_marchenko_pastur(method, variables):
    """Evaluate the pdf, cdf or ppf for c = 0.25 at the checked points, from Theorem 4."""

    def pdf(x):
        return oracles.f(x, 0.25)

    def cdf(x):
        return quad(pdf, 0.25, x, epsabs=1e-13)[0]

    def ppf(q):
        return brentq(lambda x: cdf(x) - q, 0.2501, 2.2499, xtol=1e-14)

    function = {"pdf": pdf, "cdf": cdf, "ppf": ppf}[method]
    return [function(x) for x in np.ravel(variables["x"])[::POINT_STRIDE]]


def iter_marchenko_pastur_jobs():
    """Yield the methods of the white-noise law. freealg has only the density."""
    arguments = {"scalar": "1.3", "1,000 points": "np.linspace(0.3, 2.2, 1000)"}
    arguments_by_method = {
        "pdf": arguments,
        "cdf": arguments,
        "ppf": {"1,000 points": "np.linspace(0.001, 0.999, 1000)"},
    }
    for method, method_arguments in arguments_by_method.items():
        call = f"law.{method}(x)"
        accuracy_check = dict(
            result_expression=CHECKED_POINTS,
            compute_reference=partial(compute_exact_marchenko_pastur, method),
        )
        ours = make_rmtlib(call, setup=RMTLIB_LAW_SETUP, **accuracy_check)
        peers = [("scikit-rmt", SCIKIT_RMT_LAW_SETUP, call, SCIKIT_RMT_PYTHON)]
        if method == "pdf":
            freealg_call = "law.density(np.atleast_1d(x))"
            peers.append(("freealg", FREEALG_LAW_SETUP, freealg_call, FREEALG_PYTHON))
        for size, argument in method_arguments.items():
            for peer_name, setup, peer_call, python in peers:
                peer = Implementation(peer_name, setup, peer_call, python=python, **accuracy_check)
                yield Job(f"Marchenko–Pastur {method}, {size}", f"x = {argument}", ours, peer)


# Estimators

WHITE_NOISE_INPUTS = """
rng = np.random.default_rng(0)
X = rng.standard_normal(({n}, {p}))
"""
COLUMN_VARIANCES = {
    "white noise": "1",
    "mildly unequal columns": "rng.uniform(0.5, 1.5, X.shape[1]) ** 2",
    "widely unequal columns": "10 ** rng.uniform(-1, 1, X.shape[1])",
    "three column variances": "rng.choice([1, 3, 3, 10, 10], X.shape[1])",
}
SPIKED_INPUTS = (
    WHITE_NOISE_INPUTS
    + "X += rng.standard_normal(({n}, {k})) * {amplitudes} @ rng.standard_normal(({k}, {p}))"
)
FULL_FIT_SETUP = """
def read_results(fit):  # includes the work of any attribute that is computed on first use
    return fit.eigenvalues, fit.components
"""


def compute_exact_pca_eigenvalues(variables):
    """Compute the leading eigenvalues of the sample covariance, by an SVD of the centered data."""
    X = variables["X"]
    singular_values = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    return singular_values[:EIGENVALUE_COUNT] ** 2 / (len(X) - 1)


def compute_exact_product_eigenvalues(variables):
    """Compute product-PCA's leading eigenvalues, by an SVD of X₁X₂ᵀ for rmtlib's default split."""
    X = variables["X"]
    n, p = X.shape
    halves = [X[rows] - X[rows].mean(axis=0) for rows in rmt.product_pca(X, 0).halves]
    if n >= p:
        halves = [np.linalg.qr(half, mode="r") for half in halves]  # same singular values
    singular_values = np.linalg.svd(halves[0] @ halves[1].T, compute_uv=False)
    return singular_values[:EIGENVALUE_COUNT] / (n / 2 - 1)


def compute_exact_components(k, variables):
    """Compute the absolute entries of the k leading eigenvectors of the sample covariance."""
    _, components = oracles.pca(variables["X"], center=True)
    return abs(components[:k])


FULL_SCIKIT_LEARN_FIT = make_scikit_learn(
    "", f"value.explained_variance_[:{EIGENVALUE_COUNT}]", compute_exact_pca_eigenvalues
)


def iter_full_fit_jobs():
    """Yield the fits that return every eigenvalue and component."""
    references = {
        "product_pca": compute_exact_product_eigenvalues,
        "pca": compute_exact_pca_eigenvalues,
    }
    for n, p in (200, 20_000), (500, 1000), (20_000, 200):
        for estimator, compute_reference in references.items():
            ours = make_rmtlib(
                f"read_results(rmt.{estimator}(X))",
                f"value[0][:{EIGENVALUE_COUNT}]",
                FULL_FIT_SETUP,
                compute_reference=compute_reference,
            )
            inputs = WHITE_NOISE_INPUTS.format(n=n, p=p)
            job = Job(f"{estimator}, {n:,} × {p:,}", inputs, ours, FULL_SCIKIT_LEARN_FIT)
            yield job
            if estimator == "product_pca" and p == 20_000:
                yield replace(job, name=f"{job.name}, one thread", thread_count=1)


def iter_summary_jobs():
    """Yield the fit with its printed summary, which includes the rank estimate."""
    ours = make_rmtlib(
        "repr(rmt.pca(X))",
        f"rmt.pca(X).eigenvalues[:{EIGENVALUE_COUNT}]",
        compute_reference=compute_exact_pca_eigenvalues,
    )
    for n, p in (2000, 2000), (50_000, 100):
        for noise, variances in COLUMN_VARIANCES.items():
            inputs = WHITE_NOISE_INPUTS.format(n=n, p=p) + f"X *= np.sqrt({variances})"
            name = f"pca with summary, {n:,} × {p:,}, {noise}"
            yield Job(name, inputs, ours, FULL_SCIKIT_LEARN_FIT)


def iter_leading_component_jobs():
    """Yield the fits that return only the components of a few distant spikes."""
    amplitudes = [0.2, 0.17, 0.14, 0.11, 0.08]
    for n, p, k in (4000, 3000, 5), (3600, 2600, 4):
        compute_reference = partial(compute_exact_components, k)
        ours = make_rmtlib(
            f"rmt.pca(X, {k}).components", "abs(value)", compute_reference=compute_reference
        )
        peer = make_scikit_learn(k, "abs(value.components_)", compute_reference)
        inputs = SPIKED_INPUTS.format(n=n, p=p, k=k, amplitudes=amplitudes[:k])
        yield Job(f"pca, {k} components of {n:,} × {p:,}", inputs, ours, peer)


# Recovery

GRID_INPUTS = """
c, theta = np.meshgrid(np.linspace(0.1, 10, 300), np.linspace(0.1, 3, 300))
noise = dict(variances=[0.8, 1.8], proportions=[0.8, 0.2])
"""
BRENTQ_SETUP = """
from scipy.optimize import brentq
def compute_recovery(c, theta):
    beta = brentq(lambda x: 1 - c * theta**2 * (0.8 / (x - 0.8) + 0.2 / (x - 1.8)), 1.8001, 100)
    A = 1 - c * (0.8 * 0.8**2 / (beta - 0.8) ** 2 + 0.2 * 1.8**2 / (beta - 1.8) ** 2)
    return max(A, 0) / (beta * c * theta**2 * (0.8 / (beta - 0.8) ** 2 + 0.2 / (beta - 1.8) ** 2))
"""


def compute_exact_recoveries(variables):
    """Evaluate eq. (2) of the second paper in mpmath, at the checked grid points."""
    points = zip(variables["c"].flat[::GRID_STRIDE], variables["theta"].flat[::GRID_STRIDE])
    return [max(oracles.compute_recovery(*point, **variables["noise"])[1], 0) for point in points]


def make_grid_job():
    """Describe the recovery map of the second paper's Figure 3."""
    accuracy_check = dict(
        result_expression=f"np.ravel(value)[::{GRID_STRIDE}]",
        compute_reference=compute_exact_recoveries,
    )
    our_call = "rmt.predict_recovery(n_over_d=c, amplitude=theta, **noise).component"
    peer_call = "list(map(compute_recovery, c.flat, theta.flat))"
    ours = make_rmtlib(our_call, **accuracy_check)
    peer = Implementation("brentq loop", BRENTQ_SETUP, peer_call, **accuracy_check)
    return Job("predict_recovery, 300 × 300", GRID_INPUTS, ours, peer)


def make_import_job():
    """Describe the start of a new interpreter that imports the package."""
    setup = "import subprocess, sys"
    call = "subprocess.check_call([sys.executable, '-c', 'import {}'])"
    ours = Implementation("rmtlib", setup, call.format("rmtlib"))
    peer_call = call.format("freealg.distributions")
    return Job(
        "import", "", ours, Implementation("freealg", setup, peer_call, python=FREEALG_PYTHON)
    )


# Running


def list_jobs():
    """Return every job, in the order of the table. This computes nothing."""
    return [
        *iter_trial_jobs(),
        *iter_density_jobs(),
        *iter_marchenko_pastur_jobs(),
        *iter_full_fit_jobs(),
        *iter_summary_jobs(),
        *iter_leading_component_jobs(),
        make_grid_job(),
        make_import_job(),
    ]


def time_implementation(job, implementation):
    """Run `timer.py` in a new process, and return the seconds per trial and the result."""
    search_paths = filter(None, [os.environ.get("PYTHONPATH"), str(SUPPORT_DIRECTORY)])
    environment = os.environ | {
        "OMP_NUM_THREADS": str(job.thread_count),
        "OPENBLAS_NUM_THREADS": str(job.thread_count),
        "PYTHONPATH": os.pathsep.join(search_paths),
    }
    with tempfile.TemporaryDirectory() as output_directory:
        output_path = Path(output_directory, "result.npz")
        command = [
            implementation.python,
            BENCHMARK_DIRECTORY / "timer.py",
            f"{job.inputs}\n{implementation.setup}",
            implementation.timed_expression,
            implementation.result_expression,
            output_path,
        ]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        with np.load(output_path) as output:
            return output["seconds"] / implementation.trial_count, output["result"]


def format_number(value):
    """Format a positive number with at least three significant digits, and no exponent."""
    decimal_count = max(0, 2 - int(np.floor(np.log10(value))))
    return f"{value:,.{decimal_count}f}"


def run_job(job):
    """Print the job's row of the table. Return a description of its failure, or None."""
    if not job.peer.python.exists():
        return f"not run, because {job.peer.python} is missing; `make bench` installs it"
    our_seconds, our_result = time_implementation(job, job.ours)
    peer_seconds, peer_result = time_implementation(job, job.peer)
    our_error, error_columns = job.compare_results(our_result, peer_result)
    columns = [
        job.name,
        job.peer.name,
        format_number(1000 * our_seconds),
        format_number(1000 * peer_seconds),
        f"{format_number(peer_seconds / our_seconds)}×",
        error_columns,
    ]
    print(f"| {' | '.join(columns)} |", flush=True)
    if not our_error < job.tolerance:
        return f"rmtlib's error must be below {job.tolerance:g}, got {our_error:.2g}"
    return None


def main():
    """Run the jobs that the command line selects, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="run only the jobs whose names contain one of these"
    )
    parser.add_argument("--list", action="store_true", help="print the jobs' names, and run none")
    arguments = parser.parse_args()
    jobs = list_jobs()
    for name in arguments.names:
        if not any(name in job.name for job in jobs):
            parser.error(f"no job's name contains {name!r}; --list prints the names")
    if arguments.names:
        jobs = [job for job in jobs if any(name in job.name for name in arguments.names)]
    if arguments.list:
        print(*(f"{job.name} (beside {job.peer.name})" for job in jobs), sep="\n")
        return 0

    print("| Job | Beside | Ours, ms | Theirs, ms | Speed-up | Our error | Their error |")
    print("|---|---|--:|--:|--:|--:|--:|")
    exit_status = 0
    for job in jobs:
        failure = run_job(job)
        if failure:
            print(f"{job.name}: {failure}", file=sys.stderr)
            exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
