import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.project import BAD, GOOD, always_right, tool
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


def priced(model, dollars, **entry):
    """At 1,000 tokens a request, 1,000 requests cost `dollars`."""
    return {"model": f"openai-chat/{model}", "name": model, "price": {"input": dollars, "output": 0}} | entry


def overlap(first, second):
    across = first["x"] < second["x"] + second["width"] and second["x"] < first["x"] + first["width"]
    return across and abs(first["y"] - second["y"]) < 12


def test_score_is_plotted_against_cost(project, provider, open_page, tmp_path):
    def script(seen):
        say = call("unknown") if seen.model == "bad" else always_right(seen)
        say.input_tokens = 1000
        return say

    provider.script = script
    markup = "<img src=x>"
    long = "a-very-long-model-name-2027-01-02"
    models = [priced("old", 4), priced("bad", 0.5, name=markup), priced(long, 1), priced("twin", 1), "openai-chat/new"]
    project.suite(models=models, cases=[{"ask": f"Where is {number}?", "expect": "get_order"} for number in range(30)])
    run = open_page(project("run", "--format", "html").out)
    expect(run.locator(".plot .marker.model")).to_have_count(4)
    assert 'id="cost"' not in project("replay", "--model", "old", "--model", "openai-chat/new", "--format", "html").out

    options = [f"--model=old={name}" for name in (markup, long, "twin", "openai-chat/new")]
    html = project("compare", "--live", *options, "--format", "html", code=1).out
    page = open_page(html, viewport={"width": 390, "height": 800}, color_scheme="dark")
    expect(page.locator(".key li")).to_have_text(
        [
            "old: 100%, $4.00, old model",
            f"{markup}: 0%, $0.5000, regressed against old",
            f"{long}: 100%, $1.00, within chance against old",
            "twin: 100%, $1.00, within chance against old",
        ]
    )
    expect(page.locator("#cost ul")).to_contain_text("openai-chat/new: 100%")
    expect(page.locator("img")).to_have_count(0)
    points = page.locator(".point").all()
    places = [(point.get_attribute("x"), point.get_attribute("y")) for point in points]
    assert places == [("100.0%", "0.0"), ("12.5%", "240.0"), ("25.0%", "0.0"), ("25.0%", "0.0")]
    shapes = [point.locator(".marker").evaluate("marker => marker.tagName") for point in points]
    assert shapes == ["rect", "path", "circle", "circle"]
    boxes = [label.bounding_box() for label in page.locator(".plot text").all()]
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= 390 for box in boxes)
    assert not any(overlap(first, second) for first, second in combinations(boxes, 2))


def test_a_comparison_shows_groups_waivers_and_wordings(project, provider, open_page):
    def script(seen):
        if BAD in seen.tools.values() and not seen.ask.startswith("Where"):
            return call("refund_order")
        return call("get_order")

    provider.script = script
    samples = [{"ask": f"Find order {number}.", "expect": "get_order", "sample": True} for number in range(20)]
    worded = {"id": "where", "ask": ["Where is 7?", "Track <b>7</b>.", "Trace 7."], "expect": "get_order", "repeats": 6}
    waived = {"id": "old", "ask": "Look up 7.", "expect": "get_order"}
    project.suite(cases=[worded, waived, *samples])
    project("run")
    project.commit()
    project.suite(cases=[worded, waived, *samples], waive={"old": "Nobody asks so."})
    project.edit(GOOD, BAD)
    page = open_page(project("compare", "--live", "--format", "html", code=1).out)
    for words in ("fell from 100% to 0%", "Waived: old, because Nobody asks so.", "Worse: Track <b>7</b>."):
        expect(page.locator("main")).to_contain_text(words)
    page.locator("[name=text]").fill("trace 7")
    page.locator("#grid button").last.click()
    for words in ("✓ 2 of 2 Where is 7?", "✕ 0 of 2 Track <b>7</b>.", "repeat 5, wording 2, credit 0"):
        expect(page.locator("dialog")).to_contain_text(words)
