"""The figures' numbers against independent references, and the committed files against the code."""

import io
import json
from importlib import import_module
from pathlib import Path

import numpy as np
import oracles
import pandas as pd
import pytest

import rmtlib as rmt
from rmtlib.figures import NAMES, style
from rmtlib.figures.heteroscedastic_pca import fig1 as recovery_figure
from rmtlib.figures.product_pca import fig3, table1
from rmtlib.simulation.spiked import Setting

FIGURES = Path(__file__).parents[2] / "figures"

# From a separate implementation of the printed recipes, in the order of `table1.QUANTITIES`.
TABLE_1_MEANS = {  # 200 replicates
    (200, "inferred"): [7.92, 7.96, 3.73, 3.78, 1.171, 0.0203],
    (1000, "inferred"): [17.03, 17.10, 6.26, 6.42, 2.159, 0],
    (200, "eq. (23)"): [16.57, 16.64, 8.21, 8.31, 2.343, 0.0406],
    (1000, "eq. (23)"): [25.34, 25.53, 12.67, 12.99, 4.318, 0],
}
FIGURE_3_Q = [2, 3, 4, 5, 6, 9, 20]
FIGURE_3_MEANS = {  # the rank, then ξ at those q; at least 500 replicates
    (200, "product-PCA"): [4.77, 0.930, 0.960, 0.966, 0.969, 0.970, 0.972, 0.976],
    (200, "PCA"): [7.59, 0.768, 0.906, 0.944, 0.958, 0.965, 0.971, 0.976],
    (1000, "product-PCA"): [5.55, 0.869, 0.915, 0.922, 0.926, 0.927, 0.929, 0.931],
    (1000, "PCA"): [13.10, 0.550, 0.722, 0.819, 0.872, 0.899, 0.922, 0.932],
}


def read_committed_table(name):
    return pd.read_csv(FIGURES / f"{name}.csv")


def to_data_frame(result):
    return pd.read_csv(io.StringIO(result.to_csv()))


def test_the_committed_files_are_full_size():
    manifest = json.loads((FIGURES / "manifest.json").read_text("utf-8"))
    assert sorted(manifest) == sorted(NAMES) and not any(x["reduced"] for x in manifest.values())
    assert manifest["heteroscedastic_pca/fig1"]["trials"] == [10_000, 1000]
    assert manifest["product_pca/fig3"]["trials"] == manifest["product_pca/table1"]["trials"] == 200
    gallery = (FIGURES / "README.md").read_text("utf-8")
    assert all(name in gallery for name in NAMES)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("product_pca/fig1", marks=pytest.mark.long),
        "product_pca/fig2",
        *(f"heteroscedastic_pca/fig{i}" for i in (2, 3, 4)),
    ],
)
def test_the_committed_numbers_are_what_the_code_gives(name):
    result = import_module(f"rmtlib.figures.{name.replace('/', '.')}").compute()
    pd.testing.assert_frame_equal(
        to_data_frame(result), read_committed_table(name), rtol=1e-6, atol=1e-6
    )


def test_figure_1_histograms_follow_theorem_4():
    for (p, method), rows in read_committed_table("product_pca/fig1").groupby(["p", "method"]):
        bars = rows[rows.series == "histogram"]
        c = p / 2000
        law = (rmt.MarchenkoPastur if method == "PCA" else rmt.ProductPCALaw)(p_over_n=c)
        below = law.mass_at_zero + np.cumsum(bars.density * bars.width)
        # Eigenvalues repel: the count below a point strays by O(√log p), not O(√p).
        assert p * abs(below - law.cdf(bars.x + bars.width / 2)).max() < 6
        point = rows[rows.series == "limit"].iloc[100]
        printed = (oracles.f if method == "PCA" else oracles.g)(point.x, c)
        assert point.density == pytest.approx(float(printed), rel=1e-8)


def test_table_1_limits_match_the_inferred_setting_and_not_eq_23():
    for p, (printed, _) in table1.PRINTED.items():
        assert np.round(table1.compute_limits(Setting.inferred(500, p, 30)), 2).tolist() == printed
        eq_23 = table1.compute_limits(Setting.printed(500, p, 30))
        np.testing.assert_allclose(eq_23[:4:2], oracles.compute_eq_23_spikes(p / 500))
        assert eq_23[0] > 1.4 * printed[0]


def test_table_1_estimates_look_like_one_replicate():
    table = read_committed_table("product_pca/table1").query("quantity != 'eigenvalue p'")
    printed, simulated = (table[table.setting == name] for name in ("printed", "inferred"))
    z = abs(printed["mean"].to_numpy() - simulated["mean"].to_numpy()) / simulated.sd.to_numpy()
    assert z.max() < 2 and z.max() * 200**0.5 > 10


@pytest.mark.parametrize("trials", [200, 10], ids=["committed", "recomputed"])
def test_table_1_agrees_with_the_reference(trials):
    is_recomputed = trials != 200
    table = (
        to_data_frame(table1.compute(trials=trials, n_jobs=1))
        if is_recomputed
        else read_committed_table("product_pca/table1")
    )
    for (p, setting), means in TABLE_1_MEANS.items():
        rows = table[(table.p == p) & (table.setting == setting)]
        committed_rows = read_committed_table("product_pca/table1").query(
            "p == @p and setting == @setting"
        )
        # The committed standard deviations are far more precise than those of 10 replicates.
        error = committed_rows.sd.to_numpy() * (1 / trials + 1 / 200) ** 0.5
        assert (abs(rows["mean"] - means) <= 4 * error).all()


@pytest.mark.parametrize(
    "trials", [200, pytest.param(60, marks=pytest.mark.long)], ids=["committed", "recomputed"]
)
def test_figure_3_agrees_with_the_reference(trials):
    is_recomputed = trials != 200
    table = (
        to_data_frame(fig3.compute(trials=trials, n_jobs=1))
        if is_recomputed
        else read_committed_table("product_pca/fig3")
    )
    for (p, method), (rank, *xi) in FIGURE_3_MEANS.items():
        rows = table[(table.p == p) & (table.method == method) & table.q.isin(FIGURE_3_Q)]
        error_factor = 4 * (1 + trials / 500) ** 0.5  # standard errors, the reference's included
        assert (abs(rows["rank"] - rank) <= error_factor * rows.rank_error).all()
        assert (
            abs(rows.xi - xi) <= error_factor * rows.xi_error + 5e-4
        ).all()  # ξ is given to 3 digits


def test_heteroscedastic_figure_1_agrees_with_dense_trials():
    rng = np.random.default_rng(0)
    trials = 400
    tables = {
        10_000: read_committed_table("heteroscedastic_pca/fig1"),
        2000: to_data_frame(
            recovery_figure.compute(dimensions=[100], trials=[2000], points=11, n_jobs=1)
        ),
    }
    for p2 in 0.1, 0.9:
        counts = [round(1000 * (1 - p2)), round(1000 * p2)]
        dense = []
        for _ in range(trials):
            Y, _ = oracles.sample_heteroscedastic(rng, 100, counts, [1, 0.8], [0.1, 3.25])
            dense.append(np.linalg.eigh(Y @ Y.T)[1][[0, 1], [-1, -2]] ** 2)
        for count, table in tables.items():
            selection = table[(table.d == 100) & (table.p2 == p2)]
            error_factor = (1 / trials + 1 / count) ** 0.5
            series = {name: rows.recovery.to_numpy() for name, rows in selection.groupby("series")}
            assert (
                abs(np.mean(dense, 0) - series["mean"]) < 4 * error_factor * np.std(dense, 0)
            ).all()
            inside = (dense > series["lower quartile"]) & (dense < series["upper quartile"])
            assert (abs(inside.mean(axis=0) - 0.5) < 4 * error_factor * 0.5).all()
            limit = [
                max(oracles.compute_recovery(10, t, [0.1, 3.25], [1 - p2, p2])[1], 0)
                for t in (1, 0.8)
            ]
            np.testing.assert_allclose(series["limit"], np.array(limit, float), rtol=1e-6)


def test_the_maps_are_theorem_1_at_the_captions_parameters():
    for row in read_committed_table("heteroscedastic_pca/fig3")[200::2111].itertuples():
        _, limit = oracles.compute_recovery(row.n_over_d, row.amplitude, [0.8, 1.8], [0.8, 0.2])
        assert row.recovery == pytest.approx(max(float(limit), 0), abs=1e-8)
    for row in read_committed_table("heteroscedastic_pca/fig4")[200::1519].itertuples():
        _, limit = oracles.compute_recovery(10, 1, [row.variance_1, row.variance_2], [0.7, 0.3])
        assert row.recovery == pytest.approx(max(float(limit), 0), abs=1e-8)


def test_the_table_has_the_same_numbers_in_every_format():
    result = table1.compute(n=40, dimensions=[20], trials=3, n_jobs=1)
    for row in to_data_frame(result).query("quantity != 'eigenvalue p'").itertuples():
        for text in table1.markdown(result), table1.format_latex(result):
            assert f"{row.mean:.2f} ({row.sd:.2f})" in text


@pytest.mark.parametrize("method", [rmt.pca, rmt.product_pca])
@pytest.mark.parametrize(("n", "p", "spikes"), [(200, 60, [20, 9]), (60, 200, [40]), (14, 5, [])])
def test_plot_fit_marks_the_spikes_over_a_histogram_of_the_rest(method, n, p, spikes):
    fit = method(rmt.sample_spiked(n=n, p=p, spikes=spikes, rng=0)[0])
    figure = rmt.plot_fit(fit)
    assert figure._repr_png_().startswith(b"\x89PNG")
    lines = {line.get_label(): line.get_ydata() for line in figure.axes[1].lines}
    assert list(lines.get("spikes", [])) == list(fit.eigenvalues[: len(spikes)])
    x, y = figure.axes[0].collections[0].get_paths()[0].vertices.T
    area = abs(np.trapezoid(y, x))
    assert area == pytest.approx(np.mean(fit.eigenvalues[fit.rank :] > 0))


def test_plot_fit_says_what_it_cannot_draw():
    X = np.random.default_rng(0).standard_normal((30, 4))
    with pytest.raises(TypeError, match="product_pca or weighted_pca"):
        rmt.plot_fit(X)
    assert all(ax.has_data() for ax in rmt.plot_fit(rmt.pca(np.ones((5, 3)))).axes)
    with pytest.raises(ValueError, match="2 panel"):
        rmt.plot_fit(rmt.pca(X), style.panels(1)[1])


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_or_empty_setting_is_named(name):
    compute = import_module(f"rmtlib.figures.{name.replace('/', '.')}").compute
    for setting in compute.__kwdefaults__:
        with pytest.raises((TypeError, ValueError), match=setting.rstrip("s")):
            compute(**{setting: np.nan})
