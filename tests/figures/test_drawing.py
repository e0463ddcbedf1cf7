"""The label of each curve, the orientation of the axes, and the caption."""

from itertools import combinations

import layout
import matplotlib
import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose

from rmtlib.figures import style
from rmtlib.figures.heteroscedastic_pca import fig1 as sweep
from rmtlib.figures.heteroscedastic_pca import fig2 as root
from rmtlib.figures.heteroscedastic_pca import fig3 as samples_map
from rmtlib.figures.heteroscedastic_pca import fig4 as variances_map
from rmtlib.figures.product_pca import fig1, fig2, fig3


def draw_figure(module, **settings):
    result = module.compute(**settings)
    figure = module.draw(result)
    figure.canvas.draw()
    assert not list(layout.find_defects(figure))
    return figure, result


def find_curve(ax, name):
    """Return the longest line with the colour and line style of the legend entry `name`."""
    legend = ax.get_legend()
    (key,) = (
        h for h, t in zip(legend.legend_handles, legend.texts) if t.get_text().startswith(name)
    )
    appearance = key.get_color(), key.get_linestyle()
    lines = (line for line in ax.lines if (line.get_color(), line.get_linestyle()) == appearance)
    return max((line.get_xydata() for line in lines), key=len).T


def test_figure_1_labels_each_density_with_its_method():
    figure, _ = draw_figure(fig1, n=200, dimensions=(80, 400))
    for ax, c in zip(figure.axes, (0.4, 2)):
        assert ax.get_title().startswith(f"c = {c} ")
        for name, density in ("product-PCA", oracles.g), ("PCA", oracles.f):
            x, y = find_curve(ax, name)[:, 90]
            assert y == pytest.approx(density(x, c))


def test_figure_2_labels_each_threshold_with_its_method():
    (signal, outlier, ratio) = draw_figure(fig2)[0].axes
    c = find_curve(signal, "PCA")[0]
    assert_allclose(find_curve(signal, "PCA")[1], 1 + np.sqrt(c))
    assert_allclose(find_curve(signal, "product-PCA")[1], np.sqrt(1 + c + np.sqrt(c**2 + 4 * c)))
    assert_allclose(find_curve(outlier, "PCA")[1], np.sqrt(c))
    assert_allclose(find_curve(outlier, "product-PCA")[1], (c + np.sqrt(c**2 + 4 * c)) / 2)
    assert ratio.lines[0].get_ydata()[[0, -1]] == pytest.approx([1, 3.007], abs=1e-3)


def test_figure_3_draws_each_methods_own_means():
    figure, result = draw_figure(fig3, n=100, dimensions=[60], trials=8, rng=5, n_jobs=1)
    for j, name in enumerate(["product-PCA", "PCA"]):
        means = result.samples[0, :, j].mean(axis=0)
        assert_allclose(
            find_curve(figure.axes[0], f"{name}, mean rank {means[0]:.1f}")[1], means[1:]
        )
    assert "ν = 2.5, 8 replicates" in figure.get_supxlabel() and "Seed 5" in figure.get_supxlabel()


def test_the_sweep_draws_each_components_mean():
    figure, result = draw_figure(sweep, dimensions=[30], trials=20, points=5, n_jobs=1)
    for i, theta in (1, "1"), (2, "0.8"):
        mean = result.where(component=i, series="mean").recovery
        assert_allclose(find_curve(figure.axes[0], f"simulation mean, θ = {theta}")[1], mean)
    assert figure.get_supxlabel().startswith("c = 10, θ = (1, 0.8), noise variances (0.1, 3.25)")


def test_the_root_is_marked_where_it_is():
    figure, _ = draw_figure(root)
    (dot,) = (line for line in figure.axes[0].lines if line.get_marker() == "o")
    assert_allclose(
        dot.get_xydata(), [[oracles.compute_recovery(1, 1, [2, 0.75], [0.7, 0.3])[0], 0]]
    )
    assert "variances (2, 0.75) in proportions (0.7, 0.3)" in figure.get_supxlabel()


@pytest.mark.parametrize(
    "module, model, points, caption",
    [
        (
            samples_map,
            lambda x, y: (x, y, [0.8, 1.8], [0.8, 0.2]),
            [(8.8, 1.85), (1.4, 1.7), (8, 0.3)],
            "Noise variances (0.8, 1.8) in proportions (0.8, 0.2).",
        ),
        (
            variances_map,
            lambda x, y: (10, 1, [x, y], [0.7, 0.3]),
            [(0.3, 0.3), (0.5, 2.3), (0.6, 5.6)],
            "c = 10, θ = 1, proportions (0.7, 0.3).",
        ),
    ],
)
def test_a_maps_pixels_and_labels_are_theorem_1_at_their_position(module, model, points, caption):
    figure, _ = draw_figure(module)
    ax = figure.axes[0]
    pixels = np.asarray(figure.canvas.buffer_rgba())[::-1]
    assert figure.get_supxlabel().startswith(caption)
    assert not (ax.xaxis_inverted() or ax.yaxis_inverted())
    for point in points:
        x, y = ax.transData.transform(point).round().astype(int)
        color = np.median(pixels[y - 3 : y + 4, x - 3 : x + 4], axis=(0, 1))  # past any contour
        expected = ax.images[0].to_rgba(
            max(oracles.compute_recovery(*model(*point))[1], 0), bytes=True
        )
        assert_allclose(color, expected, atol=8)
    assert len(ax.texts) >= 4
    for label in ax.texts:
        level = oracles.compute_recovery(*model(*label.get_position()))[1]
        assert level == pytest.approx(float(label.get_text()), abs=0.01)


@pytest.mark.parametrize("n_over_d", [1, 2, 5])
def test_contour_labels_do_not_overlap(n_over_d):
    figure, ax = style.panels(1, (5.2, 3.3))
    variances_map.draw(variances_map.compute(n_over_d=n_over_d, largest_variance=8, points=81), ax)
    figure.canvas.draw()
    boxes = [label.get_bbox_patch().get_window_extent() for label in ax.texts]
    assert boxes
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("module", "settings", "expected"),
    [
        (variances_map, {}, "Beyond the thick line"),
        (variances_map, {"largest_variance": 1}, "A(β) > 0 everywhere"),
        (samples_map, {"largest_amplitude": 0.1, "points": 3}, "A(β) ≤ 0 everywhere"),
    ],
)
def test_a_maps_note_describes_the_zero_region_that_it_has(module, settings, expected):
    figure = module.draw(module.compute(**{"points": 11} | settings))
    assert expected in figure.get_supxlabel()


def test_figure_3_draws_an_extra_estimator_under_its_literal_name():
    estimators = {"_rows, $5": lambda X, n_components: X[:n_components]}
    settings = dict(n=60, dimensions=[30], spikes=[30, 9], trials=4, n_jobs=1)
    figure, result = draw_figure(fig3, **settings, estimators=estimators)
    expected = result.samples[0, :, 2, 1:].mean(axis=0)
    assert_allclose(find_curve(figure.axes[0], r"_rows, \$5")[1], expected)
    assert "spikes (30, 9)" in figure.get_supxlabel()


def test_legends_and_notes_follow_the_font_size():
    with matplotlib.rc_context({"font.size": 20}):
        figure, ax = style.panels()
        ax.plot([0, 1], label="a line")
        style.legend(ax)
        style.note(figure, "a note")
    assert min(text.get_fontsize() for text in [*ax.get_legend().texts, *figure.texts]) > 16
