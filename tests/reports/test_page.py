import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.project import tool
from tests.support.provider import call

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_page(browser, tmp_path):
    trouble = []

    def opened(html, **options):
        (tmp_path / "page.html").write_text(html)
        page = browser.new_page(offline=True, **options)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda detail: trouble.append(str(detail)))
        page.on("request", lambda request: request.url.endswith("page.html") or trouble.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield opened
    assert not trouble


def test_filters_the_keyboard_and_the_detail(example, open_page):
    page = open_page(example("replay", "--format", "html").out)
    expect(page.locator(".chart .dot")).to_have_count(4)
    expect(page.locator("#grid button")).to_have_count(60)
    page.get_by_label("Model", exact=False).first.select_option("smollm2-q8")
    page.locator("[name=condition]").select_option("plain")
    page.locator("[name=tag]").select_option("code")
    expect(page.locator("#grid button")).to_have_count(5)
    page.locator("[name=text]").fill("internal/cart/cart.go")
    expect(page.locator("#matches")).to_have_text("2 of 15 cases")
    for key in ("Tab", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    detail = page.locator("dialog")
    for words in ("Show me internal/cart/cart.go.", "✕ wrong tool", "Read a source file", "List one directory"):
        expect(detail).to_contain_text(words)
    page.keyboard.press("Escape")
    expect(page.locator("#grid button").first).to_be_focused()
    page.get_by_role("button", name="code_list takes 3 of 3 answers meant for code_read").click()
    expect(detail).to_contain_text("picked instead")


def test_light_and_dark(example, open_page):
    page = open_page(example("replay", "--format", "html").out, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 23)")
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")


def test_markup_stays_text(hostile, open_page):
    for command, code in (("replay", 0), ("compare", 1)):
        page = open_page(hostile(command, "--format", "html", code=code).out)
        page.locator("#grid button").nth(1).click()
        expect(page.locator("dialog")).to_contain_text("<img src=x onerror=alert(1)>")
        assert (page.locator("img, a").count(), page.locator("script").count()) == (0, 2)
    expect(page.locator("dialog")).to_contain_text("Plain.")
    expect(page.locator(".verdict")).to_contain_text("Regressed")


def test_the_matrix_stays_small_with_180_tools(project, provider, open_page):
    cases = [{"ask": str(index), "expect": f"t{index}"} for index in range(180)]
    project.suite(tools=[tool(f"t{index}") for index in range(180)], cases=cases, repeats=1)
    provider.script = lambda seen: call(f"t{(int(seen.ask) + 1) % 180}")
    page = open_page(project("run", "--format", "html").out)
    expect(page.locator("#matrix button")).to_have_count(24)
    page.get_by_role("button", name="Show more tools").click()
    expect(page.locator("#matrix tbody tr")).to_have_count(48)
    page.get_by_role("button", name="Show more cases").click()
    expect(page.locator("#grid tbody tr")).to_have_count(180)
