"""Time every function, command, notebook and explorer, on inputs that `peers.py` does not use.

Usage: make bench, or python tests/benchmarks/interfaces.py [functions|commands|notebooks|explorers]
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from joblib.externals.loky import get_reusable_executor

import rmtlib as rmt
from rmtlib.explorers.controls import SLIDER_TYPES
from rmtlib.sklearn import ProductPCA

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tools"))
import notebook_runner  # noqa: E402
from build_notebooks import NOTEBOOKS, build_notebook  # noqa: E402


def create_calls(scale):
    """Map a description of each public function to a call at `scale` times the stated size."""
    rng = np.random.default_rng(0)
    H = rmt.Spectrum(rng.lognormal(size=30 * scale))
    F = rmt.MarchenkoPastur(p_over_n=0.7, population=H)
    G = rmt.ProductPCALaw(p_over_n=0.7, population=H)
    x = rng.uniform(0, 8, 500)
    q = rng.random(500)
    c = rng.uniform(0.1, 9, 1000 * scale)
    n = round(700 * scale**0.5)
    p = round(300 * scale**0.5)
    X, truth = rmt.sample_spiked(n=n, p=p, spikes=[30, 9], rng=0)
    fit = rmt.pca(X)
    white = rmt.SimpleSpikedModel(p_over_n=c)
    noise = dict(variances=rng.exponential(size=(c.size, 5)), proportions=[0.2] * 5)
    model = dict(n_over_d=c, amplitude=1.3, **noise)
    study = dict(amplitudes=[2, 1, 0.7], variances=[0.3, 1, 4], rng=0)
    band_size = dict(d=300 * scale, counts=[500 * scale] * 3)
    dense_size = dict(d=p // 3, counts=[n // 3] * 3)
    outliers = dict(p_over_n=1, spike=5, epsilon=1e-4, effects=c[: 10 * scale], in_first_half=3)
    return {
        "Building a law of 30 atoms": lambda: rmt.ProductPCALaw(p_over_n=0.7, population=H),
        "Its `pdf` at 500 points, both laws": lambda: (F.pdf(x), G.pdf(x)),
        "Its `cdf` and `spike_limit`, both laws": lambda: [
            (law.cdf(x), law.spike_limit(x)) for law in (F, G)
        ],
        "Its `ppf` and `rvs`, both laws": lambda: [(law.ppf(q), law.rvs(500, 0)) for law in (F, G)],
        "Theorem 4 and ρ at 1,000 ratios": lambda: (
            white.product_density(1),
            rmt.tradeoff_ratio(p_over_n=c),
            rmt.outlier_factors(p_over_n=c),
        ),
        "`Contamination`, 10 outliers": lambda: rmt.Contamination(**outliers),
        "`predict_recovery`, 1,000 models of 5 levels": lambda: rmt.predict_recovery(**model),
        "Their bound, A, B and weights": lambda: (
            rmt.recovery_bound(**model),
            rmt.recovery_functions(9, **model),
            rmt.optimal_weights(amplitude=1, variances=noise["variances"]),
        ),
        "`pca` with rank and de-biasing, 700 × 300": lambda: rmt.pca(X).debiased_eigenvalues,
        "`product_pca`, the same": lambda: rmt.product_pca(X).debiased_eigenvalues,
        "`weighted_pca`, with its forecast": lambda: rmt.weighted_pca(X).recovery,
        "`ProductPCA(10).fit_transform`": lambda: ProductPCA(10).fit_transform(X),
        "`subspace_similarity`, 20 components": lambda: rmt.subspace_similarity(
            fit.components[:20], truth
        ),
        "`plot_fit` to PNG": lambda: rmt.plot_fit(fit)._repr_png_(),
        "`sample_spiked`, t elements": lambda: rmt.sample_spiked(n=n, p=p, spikes=[9], nu=4),
        "`sample_heteroscedastic`, 700 × 100": lambda: rmt.sample_heteroscedastic(
            **dense_size, **study
        ),
        "20 Laplace trials of that": lambda: rmt.simulate_recovery(
            **dense_size, **study, trials=20, entries="laplace"
        ),
        "100 band trials, d = 300, k = L = 3": lambda: rmt.simulate_recovery(
            **band_size, **study, trials=100
        ),
        "The same, complex": lambda: rmt.simulate_recovery(
            **band_size, **study, trials=100, field="complex"
        ),
    }


def benchmark_functions():
    """Print the best of three times of each call, at two sizes."""
    print("| Call | As stated, ms | Ten times the size, ms |\n|---|--:|--:|")
    for (name, small), large in zip(create_calls(1).items(), create_calls(10).values()):
        times = (min(timeit.repeat(call, number=1, repeat=3)) for call in (small, large))
        print(f"| {name} |", *(f"{1000 * t:,.{int(t < 0.01)}f} |" for t in times), flush=True)


def benchmark_commands():
    """Print the wall time and the peak resident memory of each command."""
    print("| Command | Seconds | Peak memory with workers, MB |\n|---|--:|--:|")
    for arguments in "figures", "figures --quick", "notebooks copy":
        with tempfile.TemporaryDirectory() as directory:
            start = time.perf_counter()
            peak_bytes = 0
            command = [sys.executable, "-m", "rmtlib", *arguments.split()]
            discard_output = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            process = psutil.Popen(command, cwd=directory, **discard_output)
            while process.poll() is None:
                with contextlib.suppress(psutil.NoSuchProcess):
                    processes = [process, *process.children(recursive=True)]
                    peak_bytes = max(
                        peak_bytes, sum(member.memory_info().rss for member in processes)
                    )
                time.sleep(0.1)
            assert process.returncode == 0
            seconds = time.perf_counter() - start
            print(f"| `rmtlib {arguments}` | {seconds:.1f} | {peak_bytes / 1e6:.0f} |")


def benchmark_notebooks():
    """Print the wall time of Run All in each notebook."""
    print("| Notebook | Seconds, with kernel start-up |\n|---|--:|")
    for path in NOTEBOOKS:
        with tempfile.TemporaryDirectory() as directory:
            copy = Path(shutil.copy(path, directory))
            start = time.perf_counter()
            build_notebook(copy)
            print(f"| {path.parent.name}/{path.stem} | {time.perf_counter() - start:.1f} |")


def benchmark_explorers():
    """Print the time from a change of value to the encoded PNG, with a process per notebook."""
    print("| Explorer | Kind | Median, ms | Worst, ms |\n|---|---|--:|--:|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for rows in pool.map(format_explorer_rows, NOTEBOOKS):
            print(rows, end="")


def format_explorer_rows(path):
    """Return one Markdown row of redraw times for each explorer of a notebook."""
    rows = ""
    for explorer in notebook_runner.Run(path).explorers.values():
        times = list(iter_redraw_times(explorer))
        has_image = any(ax.images for ax in explorer.canvas.figure.axes)
        kind = "map" if has_image else "curves"
        if "seed" in explorer.controls:
            kind = "simulation, by button" if explorer.button else "simulation"
        name = f"{path.parent.name}/{path.stem}: {explorer.draw.__name__}"
        median = 1000 * np.median(times)
        worst = 1000 * max(times)
        rows += f"| {name} | {kind} | {median:.0f} | {worst:.0f} |\n"
    get_reusable_executor().shutdown()  # joblib's workers would hold this process open
    return rows


def iter_redraw_times(explorer):
    """Yield the redraw time at five values of each slider, or of one run for a button."""
    if explorer.button:
        yield timeit.timeit(explorer.refresh, number=1)
        return
    for control in explorer.controls.values():
        if not isinstance(control, SLIDER_TYPES):  # any other control redraws the whole figure
            continue
        initial_value = control.value
        for value in np.linspace(control.min, control.max, 5):
            previous_value = control.value
            start = time.perf_counter()
            control.value = value
            if control.value != previous_value:
                yield time.perf_counter() - start
        control.value = initial_value


BENCHMARKS = {
    "functions": benchmark_functions,
    "commands": benchmark_commands,
    "notebooks": benchmark_notebooks,
    "explorers": benchmark_explorers,
}

if __name__ == "__main__":
    for benchmark_name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[benchmark_name]()
        print()
