"""The site that `make book` writes to `_site/`, opened from file://."""

import itertools
import json
import re
from urllib.parse import unquote, urlsplit

import lab
import pytest
from bs4 import BeautifulSoup
from build_notebooks import NOTEBOOK_DIRECTORY

from rmtlib.commands.notebooks import list_notebook_names

pytestmark = pytest.mark.book
SITE_DIRECTORY = NOTEBOOK_DIRECTORY.parent / "_site"
LESSON = "notebooks/product_pca/2_asymptotics.html"
PHONE_WIDTH = 390
A4_CONTENT_WIDTH = 680  # CSS pixels inside margins of 15 mm
MAX_SITE_BYTES = 100e6
MIN_CONTRAST = 4.5  # WCAG 2, level AA
MIN_IMAGE_SCALE = 0.6  # legend text is then at least 7 CSS pixels high

FIND_OVERFLOWING_ELEMENTS = """() => {
    const container = document.querySelector(".bd-article, .bd-search-container");
    const article = container.getBoundingClientRect();
    const padding = parseFloat(getComputedStyle(container).paddingRight);
    return [...document.querySelectorAll(".bd-article :is(td, th, mjx-math, img)")]
        .filter(element => element.checkVisibility())
        .filter(element => element.getBoundingClientRect().right > article.right - padding + 1)
        .map(element => element.parentElement.textContent.slice(0, 80) || element.src);
}"""
MEASURE_CONTRAST = """element => {
    const parse = color => color.match(/[\\d.]+/g).map(Number);
    const linearize = x => (x <= 10 ? x / 3294 : ((x / 255 + 0.055) / 1.055) ** 2.4);
    const getLuminance = ([r, g, b]) =>
        0.05 + 0.2126 * linearize(r) + 0.7152 * linearize(g) + 0.0722 * linearize(b);
    let background = [255, 255, 255];
    for (let parent = element; parent; parent = parent.parentElement) {
        const color = parse(getComputedStyle(parent).backgroundColor);
        if (color[3] !== 0) { background = color; break; }
    }
    const ratio = getLuminance(parse(getComputedStyle(element).color)) / getLuminance(background);
    return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def documents():
    paths = (path for path in SITE_DIRECTORY.rglob("*.html") if "_static" not in path.parts)
    return {path.resolve(): BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


@pytest.fixture(scope="module")
def browser():
    with lab.open_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A phone-sized page, which fails the test on a script error or a network request."""
    page = browser.new_page(viewport={"width": PHONE_WIDTH, "height": 740})
    errors = []
    urls = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert not errors
    assert all(url.startswith(("file:", "blob:")) for url in urls)


def open_page(page, name, query=""):
    page.goto((SITE_DIRECTORY / name).as_uri() + query)
    page.evaluate("layoutReady")


def test_links_resolve_and_nothing_loads_from_the_network(documents):
    assert len(documents) > len(list_notebook_names())
    for path, document in documents.items():
        for tag in document.select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if link.scheme or link.netloc:
                assert tag.name == "a", (path.name, tag)
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file(), (path.name, tag)
            if link.fragment:
                assert documents[target].find(id=unquote(link.fragment)), (path.name, tag)


@pytest.mark.parametrize("name", list_notebook_names())
def test_lesson_has_its_folds_exercise_labels_and_frames(documents, name):
    path = (SITE_DIRECTORY / "notebooks" / name).with_suffix(".html").resolve()
    document = documents[path]
    stored_text = (NOTEBOOK_DIRECTORY / name).read_text("utf-8")
    assert not [p.text for p in document.select("article p") if "$" in p.text]  # raw TeX
    assert all(block.text.strip() for block in document.select("pre"))
    assert "folded cell below" not in document.article.text
    folds = [fold.text for fold in document.select("details:not([open])")]
    assert sum("def solution_" in fold for fold in folds) == stored_text.count("def solution_")
    assert len(document.select(".requirement a")) == stored_text.count('"work"')
    forms = document.select("form.explorer")
    assert len(forms) == stored_text.count('"Explorer(')
    for form in forms:
        directory = path.parent / form["data-directory"]
        controls = form.select("input, select")
        ranges = [range(len(json.loads(control["data-labels"]))) for control in controls]
        stems = ["-".join(map(str, indices)) for indices in itertools.product(*ranges)]
        for image in form.select("source, img"):
            paths = (directory / f"{stem}-{image['data-layout']}.webp" for stem in stems)
            assert len({path.read_bytes() for path in paths}) > 1, directory.name


def test_site_is_under_the_size_limit():
    assert 0 < sum(path.stat().st_size for path in SITE_DIRECTORY.rglob("*")) < MAX_SITE_BYTES


def test_api_page_shows_no_markup(documents):
    text = documents[(SITE_DIRECTORY / "api.html").resolve()].article.text
    assert "rank_" in text
    assert not re.findall(r".*(?:\\[_*|]|`|:param|\n-{4,}).*", text)


@pytest.mark.parametrize(("width", "layout"), [(PHONE_WIDTH, "narrow"), (1440, "wide")])
def test_each_control_changes_the_image_and_no_other_control(page, width, layout):
    page.set_viewport_size({"width": width, "height": 740})
    open_page(page, LESSON)
    for form in page.locator("form.explorer").all():
        controls = form.locator("input, select")
        image = form.locator("img")
        for index, control in enumerate(controls.all()):
            expected = controls.evaluate_all("controls => controls.map(x => x.value)")
            expected[index] = "1" if expected[index] == "0" else "0"
            control.press("ArrowRight" if expected[index] == "1" else "Home")
            file_name = f"/{'-'.join(expected)}-{layout}.webp"
            page.wait_for_function(
                "([x, name]) => x.currentSrc.endsWith(name) && x.complete && x.naturalWidth > 0",
                arg=[image.element_handle(), file_name],
            )
            label = json.loads(control.get_attribute("data-labels"))[int(expected[index])]
            assert f": {label}" in form.locator(".showing").inner_text()


def test_every_page_fits_a_phone_a_tablet_and_a4(page, documents):
    problems = []
    for path, document in documents.items():
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": PHONE_WIDTH, "height": 740})
        open_page(page, path)
        assert page.locator(".math mjx-container").count() >= len(document.select(".math")), path
        assert page.locator("mjx-merror").count() == 0, path
        scales = page.locator(".cell_output picture img").evaluate_all(
            "images => images.map(image => 1.5 * image.clientWidth / image.naturalWidth)"
        )
        assert min(scales, default=1) > MIN_IMAGE_SCALE, path
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        for media, width in ("screen", PHONE_WIDTH), ("screen", 768), ("print", A4_CONTENT_WIDTH):
            page.set_viewport_size({"width": width, "height": 740})
            page.evaluate(
                "new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))"
            )
            page.emulate_media(media=media)
            overflowing = page.evaluate(FIND_OVERFLOWING_ELEMENTS)
            if overflowing or page.evaluate("document.documentElement.scrollWidth") > width:
                problems.append((path.name, media, width, overflowing[:3]))
    assert not problems


def test_drawer_closes_after_a_tap(page):
    open_page(page, LESSON)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open] a", has_text="Exercises").click()
    assert page.locator("dialog[open]").count() == 0
    page.wait_for_function("Math.abs(exercises.getBoundingClientRect().top) < 200")


def test_dark_mode_is_legible_and_prints_in_light_colours(page):
    page.add_init_script("localStorage.setItem('mode', 'dark')")
    open_page(page, LESSON)
    for element in page.locator(".explorer :is(output, span, select), .requirement").all():
        assert element.evaluate(MEASURE_CONTRAST) >= MIN_CONTRAST, element.inner_text()
    get_theme = "document.documentElement.dataset.theme"
    page.evaluate(f"addEventListener('beforeprint', () => window.printedTheme = {get_theme})")
    page.pdf(format="A4", page_ranges="1")
    assert page.evaluate("printedTheme") == "light"
    assert page.evaluate(get_theme) == "dark"


def test_download_saves_the_stored_notebook(page):
    open_page(page, LESSON)
    with page.expect_download() as download:
        page.get_by_text("Download this notebook").click()
    stored_path = (NOTEBOOK_DIRECTORY.parent / LESSON).with_suffix(".ipynb")
    assert download.value.suggested_filename == stored_path.name
    assert download.value.path().read_text("utf-8") == stored_path.read_text("utf-8")


@pytest.mark.parametrize(
    ("query", "expected_url"),
    [
        ("Theorem 2", "product_pca/2_asymptotics.html#theorem-2"),
        ("Marchenko", "notebooks/"),
        ("spherical", "5_discussion.html#"),
        ("predict_recovery", "api.html#rmtlib.predict_recovery"),
    ],
)
def test_search_links_sections_and_shows_excerpts(page, query, expected_url):
    open_page(page, "search.html", f"?q={query}")
    result = page.locator(f"#section-results li:nth-child(-n+5):has(a[href*='{expected_url}'])")
    assert len(result.first.locator(".excerpt").inner_text()) > 20


def test_search_treats_the_query_as_text(page):
    open_page(page, "search.html", "?q=<i>(zzz")
    assert page.locator("#search-status").inner_text() == "Matching sections: 0."


def test_results_page_links_every_theorem_and_figure(documents):
    document = documents[(SITE_DIRECTORY / "results.html").resolve()]
    expected = {
        "product-pca": {"Theorem": 4, "Proposition": 1, "Figure": 3, "Table": 1},
        "heteroscedastic-pca": {"Theorem": 2, "Remark": 1, "Figure": 4},
    }
    for section_id, counts in expected.items():
        rows = document.select(f"#{section_id} tbody tr:has(a)")
        listed = {tuple(row.select("td > p")[0].text.split()) for row in rows}
        for kind, count in counts.items():
            assert {(kind, str(number + 1)) for number in range(count)} <= listed, section_id
