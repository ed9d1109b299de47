"""Read the built book from disk in Chromium, as a reader with no network would: `make browser`."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
HTML_DIRECTORY = ROOT / "_build" / "html"
SOURCES = sorted([*ROOT.glob("book/*.ipynb"), *ROOT.glob("book/*.md")])
WELCOME_PAGE = HTML_DIRECTORY / "book" / "welcome.html"
PHONE_VIEWPORT = {"width": 360, "height": 740}
DESKTOP_VIEWPORT = {"width": 1280, "height": 900}
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]

# TeX that is still text, or that MathJax shows in red because it could not read it.
FIND_UNRENDERED_MATHS = r"""() => {
    const article = (document.querySelector("article") ?? document.body).cloneNode(true);
    const found = [...article.querySelectorAll(
        ".math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*='red']"
    )].map(node => node.title || node.textContent || node.outerHTML);
    article.querySelectorAll("pre, code, script, style, .math").forEach(node => node.remove());
    return found.concat(article.textContent.match(/\$[^$\n]+\$|\\[a-zA-Z]{2,}/g) ?? []);
}"""

# Content may scroll inside a box of its own, but may neither widen the page nor be cut off by it.
FIND_OVERFLOWING_ELEMENTS = """() => {
    const limit = document.documentElement.clientWidth + 1;
    const boxed = node => node.matches("article, body") ? false
        : /auto|scroll/.test(getComputedStyle(node).overflowX) || boxed(node.parentElement);
    const found = [...document.querySelectorAll("article *")]
        .filter(node => node.getBoundingClientRect().right > limit && !boxed(node.parentElement))
        .filter(node => node.checkVisibility({visibilityProperty: true}))
        .map(node => node.outerHTML.slice(0, 120));
    return document.documentElement.scrollWidth > limit ? ["the page", ...found] : found;
}"""

# Code that wraps, or has to be scrolled, on a desktop page.
FIND_OVERFLOWING_CODE = """() => [...document.querySelectorAll("article .highlight pre")]
    .filter(node => node.scrollWidth > node.clientWidth + 1
        || getComputedStyle(node).whiteSpace !== "pre")
    .map(node => node.textContent.split("\\n").sort((a, b) => b.length - a.length)[0])"""


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        pytest.fail(f"None of {BROWSERS} is on PATH: install Chromium.")
    with sync_playwright() as playwright:
        # No name resolves, so that the browser's own services stay off the network too.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=executable, args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=PHONE_VIEWPORT) as context:
        yield context.new_page()


def get_local_path(url):
    return Path(url2pathname(urlsplit(url).path))


@cache
def read_anchors(path):
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return {tag["id"] for tag in soup.find_all(id=True)}


def is_broken_link(url):
    path = get_local_path(url)
    anchor = unquote(urlsplit(url).fragment)
    return not path.is_file() or (anchor != "" and anchor not in read_anchors(path))


def find_defects(page, path):
    """Open `path` with every details element expanded, and return its defects by kind."""
    external_urls = []
    failed_urls = []
    script_errors = []

    def block_request(route):
        external_urls.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith("file:"), block_request)
    page.on("requestfailed", lambda request: failed_urls.append(request.url))
    page.on("pageerror", lambda error: script_errors.append(error.message))
    page.goto(path.as_uri())
    page.evaluate("""async () => {
        await window.MathJax?.startup?.promise;
        document.querySelectorAll("article details").forEach(node => node.open = true);
        await document.fonts.ready;
    }""")
    links = page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    defects = {
        "unrendered maths": page.evaluate(FIND_UNRENDERED_MATHS),
        "broken image": page.eval_on_selector_all(
            "img", "images => images.filter(image => !image.naturalWidth).map(image => image.src)"
        ),
        "broken link": [
            url for url in set(links) if url.startswith("file:") and is_broken_link(url)
        ],
        "too wide": page.evaluate(FIND_OVERFLOWING_ELEMENTS),
        "another host": external_urls,
        "missing file": [url for url in failed_urls if url not in external_urls],
        "script error": script_errors,
    }
    return {kind: cases for kind, cases in defects.items() if cases}


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_chapter_has_no_defects_and_links_to_its_source(page, source):
    assert find_defects(page, HTML_DIRECTORY / "book" / f"{source.stem}.html") == {}
    download = page.locator(".btn-download-source-button").evaluate("link => link.href")
    assert get_local_path(download).read_bytes() == source.read_bytes()
    page.set_viewport_size(DESKTOP_VIEWPORT)
    assert page.evaluate(FIND_OVERFLOWING_CODE) == []


@pytest.mark.parametrize("name", ["search", "genindex", "py-modindex"])
def test_generated_page_has_no_defects(page, name):
    assert find_defects(page, HTML_DIRECTORY / f"{name}.html") == {}


def test_index_page_redirects_to_the_welcome_page(page):
    page.goto((HTML_DIRECTORY / "index.html").as_uri())
    expect(page).to_have_url(WELCOME_PAGE.as_uri())


def test_search_finds_a_chapter(page):
    page.set_viewport_size(DESKTOP_VIEWPORT)
    page.goto(WELCOME_PAGE.as_uri())
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("Akaike")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='bibliography.html']").first).to_be_visible()


def expect_heading_in_viewport(page, name, heading):
    page.wait_for_url(f"**/{name}.html*")
    page.evaluate("async () => await window.MathJax?.startup?.promise")
    target = page.locator(":target" if urlsplit(page.url).fragment else "article > section")
    title = target.locator("h1, h2, h3").first
    expect(title).to_contain_text(heading)
    expect(title).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("query", "name", "heading"),
    [
        ("paired t-test", "erd", "paired t-test"),
        ("leave-one-out", "generalisation", "Leave-one-out"),
        ("δ-test", "delta-test", "The δ-test"),
        ("delta test", "delta-test", "The δ-test"),
        ("FPE", "generalisation", "FPE"),
        ("PACF", "lag-spaces", "PACF"),
    ],
)
def test_first_search_result_is_the_section_that_explains_the_term(page, query, name, heading):
    page.goto(f"{(HTML_DIRECTORY / 'search.html').as_uri()}?q={quote(query)}")
    page.locator("#search-results li a").first.click()
    expect_heading_in_viewport(page, name, heading)


def test_first_search_result_for_a_function_is_its_api_entry(page):
    page.goto(f"{(HTML_DIRECTORY / 'search.html').as_uri()}?q=select_lags")
    first_result = page.locator("#search-results li a").first
    expect(first_result).to_have_attribute("href", "book/api.html#lagtools.select_lags")


@pytest.mark.parametrize("size", [PHONE_VIEWPORT, DESKTOP_VIEWPORT], ids=["phone", "desktop"])
@pytest.mark.parametrize(
    ("start", "link", "name", "heading"),
    [
        ("generalisation", "#akaike1969", "bibliography", "akaike1969"),
        ("glossary", "#takens1981", "bibliography", "takens1981"),
        ("api", "glossary.html#background", "glossary", "background"),
        ("glossary", "erd.html#the-paired-t-test", "erd", "The paired t-test"),
        ("glossary", "#the-final-prediction-error-fpe", "generalisation", "(FPE)"),
    ],
)
def test_link_scrolls_to_its_target(page, size, start, link, name, heading):
    page.set_viewport_size(size)
    page.goto(WELCOME_PAGE.with_stem(start).as_uri())
    page.locator(f"article a[href$='{link}']:visible").first.click()
    expect_heading_in_viewport(page, name, heading)


def test_figure_can_be_enlarged_on_a_phone(page):
    page.goto(WELCOME_PAGE.as_uri())
    page.locator("article figure img").first.click()
    enlarged = page.locator("dialog.enlarged img")
    assert enlarged.bounding_box()["width"] >= 2 * PHONE_VIEWPORT["width"]
    page.get_by_role("button", name="Close", exact=True).click()
    expect(enlarged).to_have_count(0)


def test_wide_table_pins_its_labels_and_shows_a_scroll_hint(page):
    page.goto(WELCOME_PAGE.with_stem("scorecard").as_uri())
    box = page.locator(".scroll-hint:visible + .text_html").first
    row = box.locator("tbody tr").first
    row.scroll_into_view_if_needed()
    expect(row.locator("td").last).not_to_be_in_viewport(ratio=1)
    box.evaluate("box => box.scrollLeft = box.scrollWidth")
    expect(row.locator("td").last).to_be_in_viewport(ratio=0.9)
    expect(row.locator(".pinned").last).to_be_in_viewport(ratio=0.9)


def test_caption_is_shown_once(page):
    page.goto(WELCOME_PAGE.as_uri())
    caption = page.locator("figcaption .caption-text").first.inner_text()
    assert page.locator("article").inner_text().count(caption) == 1


def test_api_descriptions_are_not_split_at_a_colon():
    soup = BeautifulSoup(WELCOME_PAGE.with_stem("api").read_text(encoding="utf-8"), "html.parser")
    assert soup.select("dl.py.property"), "the reference has no properties"
    assert [field.parent for field in soup.select(".field-list dt") if field.text == "Type:"] == []


@pytest.mark.parametrize("repository", ["", "owner/name"])
def test_build_takes_the_repository_and_binder_urls_from_the_environment(tmp_path, repository):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", ROOT]
    github_variables = {"GITHUB_SERVER_URL": "https://github.com", "GITHUB_SHA": "0a1b2c"}
    github_variables["GITHUB_REPOSITORY"] = repository
    subprocess.run(
        [*command, "--path-output", tmp_path], env=os.environ | github_variables, check=True
    )
    html = (tmp_path / "_build/html/book/erd.html").read_text(encoding="utf-8")
    buttons = BeautifulSoup(html, "html.parser").select(".article-header-buttons a[href^=http]")
    links = {button["href"] for button in buttons}
    binder = "https://mybinder.org/v2/gh/owner/name/0a1b2c?urlpath=lab/tree/book/erd.ipynb"
    assert links >= {"https://github.com/owner/name", binder} if repository else not links


def test_menu_button_opens_the_contents_on_a_phone(page):
    page.goto(WELCOME_PAGE.as_uri())
    link = page.locator(".bd-docs-nav a[href='erd.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    link.click()
    expect(page).to_have_url(WELCOME_PAGE.with_name("erd.html").as_uri())


def test_collapsed_solution_expands_on_click(page):
    source = ROOT / "book" / "erd.ipynb"
    cells = json.loads(source.read_text(encoding="utf-8"))["cells"]
    page.goto(WELCOME_PAGE.with_name("erd.html").as_uri())
    solutions = page.locator(".tag_solution")
    assert solutions.count() == sum(
        "solution" in cell["metadata"].get("tags", []) for cell in cells
    )
    for prompt, selector in [
        ("Show the solution", ".cell_input"),
        ("Show the answer", ".cell_output"),
    ]:
        cell = solutions.filter(has_text=prompt).first
        expect(cell.locator(selector)).to_be_hidden()
        cell.get_by_text(prompt).click()
        expect(cell.locator(selector)).to_be_visible()


MATHJAX = f"<script src='{(HTML_DIRECTORY / '_static/mathjax/tex-chtml.js').as_uri()}'></script>"


@pytest.mark.parametrize(
    ("defect", "body"),
    [
        ("unrendered maths", r"<span class='math'>\(x\)</span>"),
        ("unrendered maths", "<p>$x$</p>"),
        ("unrendered maths", MATHJAX + r"<span class='math'>\(\frac{1}\)</span>"),
        ("unrendered maths", MATHJAX + r"<span class='math'>\(\nosuchmacro\)</span>"),
        ("broken image", "<img src='page.html'>"),
        ("broken link", "<a href='absent.html'>link</a>"),
        ("broken link", "<a href='#absent'>link</a>"),
        ("too wide", "<p style='width: 900px'>text</p>"),
        ("too wide", "<div style='overflow: clip'><p style='width: 900px'>text</p></div>"),
        ("another host", "<script src='https://host.invalid/script.js'></script>"),
        ("missing file", "<link rel='stylesheet' href='absent.css'>"),
        ("script error", "<script>absent()</script>"),
    ],
)
def test_find_defects_detects_each_kind(page, tmp_path, defect, body):
    path = tmp_path / "page.html"
    path.write_text(f"<!DOCTYPE html><article>{body}</article>", encoding="utf-8")
    assert list(find_defects(page, path)) == [defect]
