import json
import re
import shutil
from functools import cache
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import pages
from tests.support.project import BAD, GOOD, Project, always_right
from tests.support.provider import Provider, call

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The page that a function of `pages` makes. Each is made once."""

    @cache
    def build(make):
        with Provider(always_right) as provider:
            return make(Project(tmp_path_factory.mktemp("project"), provider), provider)

    return build


@pytest.fixture
def open_page(browser, built, tmp_path):
    trouble = []
    opened_pages = []

    def opened(html, address="", **options):
        (tmp_path / "page.html").write_text(built(html) if callable(html) else html)
        page = browser.new_page(offline=True, **options)
        opened_pages.append(page)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda detail: trouble.append(str(detail)))
        page.on("request", lambda request: "/page.html" in request.url or trouble.append(request.url))
        page.goto((tmp_path / "page.html").as_uri() + address)
        return page

    yield opened
    for page in opened_pages:
        page.close()
    assert not trouble


def cell(page, start):
    return page.locator(f'#grid button[aria-label^="{start}"]').first


def case_ids(page):
    return page.locator("#grid tbody th b").all_inner_texts()


def shows(locator, *texts):
    expect(locator).to_be_visible()
    for words in texts:
        expect(locator).to_contain_text(words, use_inner_text=True)


def is_in_sight(locator):
    """Whether it is on the screen from its first corner to its last, with nothing over it."""
    return locator.evaluate(
        """node => {
            const { left, top, right, bottom } = node.getBoundingClientRect();
            const corners = [[left + 4, top + 4], [right - 4, bottom - 4]];
            return corners.every(([x, y]) => node.contains(document.elementFromPoint(x, y)));
        }"""
    )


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
        page.get_by_text("The exact request").last.click()
        expect(page.locator("dialog .json")).to_contain_text("</script></details>")
        assert (page.locator("img, a:not([href^='#'])").count(), page.locator("script").count()) == (0, 2)
        assert not re.search("[\x1b\x9b\x06\u202e]", "".join(page.locator("main, dialog").all_text_contents()))
    expect(page.locator("dialog")).to_contain_text("Plain.")
    expect(page.locator(".verdict")).to_contain_text("Regressed")
    page.keyboard.press("Escape")
    page.locator(".verdict a", has_text="octocat").first.click()
    page.reload()
    shows(page.locator("dialog"), "@octocat", "Replies")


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
    page = open_page(html, viewport=PHONE, color_scheme="dark")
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


def test_the_verdict_leads_to_a_cell_that_can_be_linked_to(open_page):
    page = open_page(pages.regressed_edit)
    detail = page.locator("dialog")
    page.locator("[name=show]").select_option("worse")
    page.locator(".verdict").get_by_role("link", name="locate").first.click()
    shows(detail, "Replies: openai-chat/m, plain, after")
    detail.get_by_role("link", name="openai-chat/n").click()
    colleagues = open_page(pages.regressed_edit, "#" + page.url.partition("#")[2])
    shows(colleagues.locator("dialog"), "Locate 7.", "Replies: openai-chat/n, plain, after")
    assert case_ids(colleagues) == ["worded", "locate", "old"]

    page.go_back()
    shows(detail, "Replies: openai-chat/m, plain, after")
    page.go_back()
    expect(detail).to_be_hidden()
    page.go_forward()
    page.reload()
    shows(detail, "Replies: openai-chat/m, plain, after")
    detail.get_by_role("button", name="Close").click()
    expect(page).to_have_url(re.compile("#show=worse$"))
    page.goto(page.url + "&case=gone")
    shows(detail, "This report has no such case.")


def test_tools_and_quoted_requests_are_links(open_page):
    page = open_page(pages.large_run)
    detail = page.locator("dialog")
    page.locator("section", has_text="What to fix").get_by_role("link", name="t49", exact=True).first.click()
    shows(detail, "Does what t49 does.", "Cases that it wrongly takes (1)", "c49")
    page.keyboard.press("Escape")
    page.get_by_text("Lost points").click()
    page.locator("details").get_by_role("link", name=re.compile(r"Please find the order.*\.\.\.")).first.click()
    shows(detail, pages.LONG_ASK + "50", "unreviewed", "only says what production did")


def test_a_phone_shows_scores_beside_names_and_headings_stay(open_page):
    page = open_page(pages.large_run, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert is_in_sight(page.locator(".chart .points").first)
    page.get_by_role("button", name="Go to the cases").click()
    assert is_in_sight(page.locator("#grid button").first)
    cell(page, "c90, model-e").scroll_into_view_if_needed()
    assert is_in_sight(page.locator("#grid thead th", has_text="model-e"))
    assert is_in_sight(page.locator("#grid tbody th", has_text="c90"))


def test_failing_cases_and_search(open_page):
    page = open_page(pages.large_run)
    page.locator("[name=text]").fill("c13")
    assert case_ids(page)[:3] == ["c13", "c130", "c131"]
    page.locator("[name=show]").select_option("failing")
    assert case_ids(page) == [f"c{number}" for number in range(130, 140)]
    page.locator("[name=text]").fill("")
    expect(page.locator("#matches")).to_have_text("160 of 180 cases")
    page.locator("[name=show]").select_option("")
    page.locator("[name=text]").fill("TEAM billing")
    assert case_ids(page) == ["c7"]


def test_failed_attempts_and_missing_answers_are_not_green(open_page):
    page = open_page(pages.steps)
    shows(page.locator(".chart"), "5 of 20 got there")
    expect(page.locator("#grid button.good")).to_have_text(["✓ 5 of 5 got there"])
    shows(cell(page, "partial"), "? 1 of 1", "4 unanswered")
    details = {
        "loop": ["✕ ended: loop", 'Turn 1 call get_order({"id": 7}) error Locked. Turn 2', "Turn 3"],
        "trespass": ["✕ ended: forbidden", "never refund_order"],
        "boast": ["✕ ended: misreported", 'says {"$regex": "(?i)locked"}', "text All done."],
        "both": ["✕ incomplete", "all of get_order(id=1) and get_order(id=2)"],
        "partial": ["repeats 2 to 5 ? not recorded"],
    }
    for case, texts in details.items():
        cell(page, case).click()
        shows(page.locator("dialog"), *texts)
        page.keyboard.press("Escape")
    page.locator("[name=show]").select_option("failing")
    assert case_ids(page) == ["loop", "trespass", "boast", "both"]


def test_the_matrix_claims_no_more_than_it_counted(open_page):
    page = open_page(pages.successor)
    shows(page.locator("#confusions"), "Confusions, after", "in these 9 answers. The side before lost 6.")
    page.locator("[name=side]").select_option("before")
    expect(page.locator("#matrix button")).to_have_text(["3", "3"])
    page = open_page(pages.successor, "#model=openai-chat/m")
    shows(page.locator("#matrix-title"), "Confusions, before")
    expect(page.locator("#matrix button")).to_have_text(["3", "3"])
    page = open_page(pages.nothing_recorded)
    expect(page.locator("#matrix-place")).to_have_text("No answer is recorded here.")


def test_the_exact_requests_are_those_that_were_sent(project, provider, open_page):
    html = pages.every_wire(project, provider)
    assert html == pages.page_of(project, "replay", "--condition", "distractors")
    page = open_page(html)
    # Twenty requests would take as many clicks, twice over.
    shown = page.evaluate(
        """async () => {
            const shown = [];
            for (const button of document.querySelectorAll("#grid button")) {
                button.click();
                const fold = document.querySelector(".replies > .fold");
                fold.open = true;
                await new Promise((done) => fold.addEventListener("toggle", done));
                const select = fold.querySelector("select");
                for (const option of select.options) {
                    option.selected = true;
                    select.dispatchEvent(new Event("change"));
                    shown.push([fold.querySelector("code").textContent, fold.querySelector(".json").textContent]);
                }
            }
            return shown;
        }"""
    )
    sent = [(f"POST {seen.path}", json.dumps(seen.body)) for seen in provider.seen]
    assert len(sent) == 20
    assert sorted((path, json.dumps(json.loads(body))) for path, body in shown) == sorted(sent)


def test_a_cell_shows_what_was_wanted_and_what_was_edited(open_page):
    page = open_page(pages.regressed_edit, "#case=locate")
    detail = page.locator("dialog")
    shows(detail, 'get_order(id={"$between": [1, 9]})', "answered by m-2027-01")
    expect(detail.locator("del")).to_have_text(['"integer"}},', GOOD])
    expect(detail.locator("ins")).to_have_text(['"number"}},', BAD])
    for side, kind in zip(detail.locator(".replies").all(), ("integer", "number"), strict=True):
        side.get_by_text("The exact request").click()
        shows(side.locator(".json"), f'"type": "{kind}"')
    page.keyboard.press("Escape")
    cell(page, "old").click()
    shows(detail, "error No such order.", "waived The reason: Nobody asks so.")


def test_a_comparison_starts_with_what_its_verdict_names(open_page):
    page = open_page(pages.regressed_edit)
    # The two models' changes to `locate` cancel out.
    assert case_ids(page)[:2] == ["worded", "locate"]
    shows(page.locator("#grid tbody tr").nth(2), "group is worse", "sample")
    page.locator("[name=show]").select_option("changed")
    expect(page.locator("#matches")).to_have_text("23 of 23 cases")
    page.locator("[name=show]").select_option("relabelled")
    expect(page.locator("#grid tbody small").first).to_have_text("Find order 1.")


def test_the_confirming_draws_add_up_to_the_verdict(open_page):
    page = open_page(pages.regressed_edit)
    shows(page.locator(".verdict"), "worded is worse (100% to 33%)")
    shows(cell(page, "worded, openai-chat/m, plain, after"), "2 of 6", "draws: 3 of 9")
    cell(page, "worded, openai-chat/m, plain, after").click()
    detail = page.locator("dialog")
    shows(detail, "to 33% (4 of 12 in the repeats and 6 of 18 in confirming draws)")
    shows(detail, "wording 1 ✓ 2 of 2 to ✓ 2 of 2 Where is 7?", "wording 2 ✓ 2 of 2 to ✕ 0 of 2 Track <b>7</b>.")
    draws = detail.locator(".fold", has_text="Confirming draws").last
    draws.locator("summary").click()
    shows(draws, "3 of 9", "draws 2, 5, 8 · wording 2", "refund_order(")

    page = open_page(pages.confirmed_distractors, "#case=where")
    summaries = page.locator("dialog summary", has_text="Confirming draws")
    expect(summaries).to_have_text([re.compile(r"✓ (\d+) of \1$"), re.compile(r"✕ 0 of \d+$")])
    shows(page.locator("dialog"), "worse with distractors", "picked instead, a distractor")


def test_text_runs_in_its_own_direction_and_cannot_be_reversed(open_page):
    page = open_page(pages.large_run, "#case=c7")
    shows(page.locator("dialog"), "team. safe\\u202egnp.exe", "A second opinion differed")
    assert "\u202e" not in page.locator("main").text_content() + page.locator("dialog").text_content()
    expect(page.locator("dialog").get_by_text(pages.ARABIC)).to_have_css("direction", "rtl")
    page.keyboard.press("Escape")
    page.locator("[name=tag]").select_option(label="safe\\u202egnp.exe")
    expect(page.locator("#grid tbody th small")).to_have_css("direction", "rtl")


def test_the_focus_stays_in_sight_and_is_never_dropped(open_page):
    page = open_page(pages.large_run, viewport=PHONE)
    page.get_by_role("button", name="Show more cases").press("Enter")
    expect(page.locator("#grid tbody tr")).to_have_count(180)
    expect(page.locator("#grid tbody tr").nth(100).get_by_role("button").first).to_be_focused()
    for key in ["ArrowRight"] * 4 + ["ArrowLeft"] * 4 + ["ArrowUp"] * 12:
        page.keyboard.press(key)
        assert is_in_sight(page.locator("#grid :focus")), key

    expect(page.locator("#matrix tbody tr")).to_have_count(24)
    page.get_by_role("button", name="Show more tools").press("Enter")
    expect(page.locator("#matrix tbody tr")).to_have_count(48)
    expect(page.locator("#matrix tbody tr").nth(24).get_by_role("button")).to_be_focused()


def test_a_list_of_tools_is_stored_once(built):
    # Once for its description, and once as it is sent.
    assert built(pages.large_run).count("Does what t179 does.") == 2


def test_searches_skills_and_the_preamble(open_page):
    page = open_page(pages.search)
    details = {
        "lazy": ["did not search", "hidden until a search finds it"],
        "missed": ["the search missed", "can now be called: refund_order.", '"money back" did not find get_order.'],
        "wrong": ["chose wrongly among what it found", 'search tool_search({"query": "order money"})'],
        "skilled": ["passed over think({}) result OK. Turn 2 call skill:audit(", "Checks the books."],
    }
    for case, texts in details.items():
        page.keyboard.press("Escape")
        cell(page, case).click()
        shows(page.locator("dialog"), *texts)
    page.get_by_text("Server instructions").click()
    shows(page.locator("dialog"), "Orders are numbered.")


def test_a_tools_jobs_and_an_agents_context(open_page):
    page = open_page(pages.agent_with_jobs)
    detail = page.locator("dialog")
    page.locator("section", has_text="What to fix").get_by_role("link", name='issue(method="open")').click()
    expect(page.locator("#detail-title")).to_have_text("issue")
    page.keyboard.press("Escape")
    page.get_by_role("button", name='issue(method="open") takes 3 of 3 answers meant for issue(method="close")').click()
    detail.locator(".grid button").click()
    detail.get_by_text("The agent's context").click()
    shows(detail, "user: The shop is in Oslo.")
    detail.get_by_text("The exact request").click()
    shows(detail.locator(".json"), '"content": "Q: Please close it."')


def test_the_index_of_suites_shows_each_result_on_a_phone(open_page, project):
    project.suite().rename(project.root / f"cases/{'long_name_' * 6}.yaml")
    page = open_page(pages.page_of(project, "run", "cases"), viewport=PHONE)
    expect(page.get_by_role("cell", name="measured")).to_be_in_viewport(ratio=1)
