"""The HTML report in a real browser."""

from rankcheck import History, compare
from tests.report.examples import listed
from tests.support.making import FAILED, NASTY, make_run


def three_kinds(folder, **keys):
    history = History(folder / "history")
    history.record(make_run([1, 1, 1], **keys))
    history.record(make_run([FAILED] * 3, **keys))
    change = history.record(make_run([1, 2, None], **keys))
    return [make_run([1, 2, FAILED], **keys), change, history]


def test_the_verdict_comes_first_in_words(page, show):
    show(compare(make_run([1, 1, 1, 1]), make_run([1, 2, 2, None])))
    assert page.inner_text("h1") == "Search got worse"
    assert "relevant for 1 of 4 queries (25%), down from 4" in page.inner_text(".verdict")
    assert "top 10 is relevant for 3 of 4 queries (75%), down from 4" in page.inner_text(".verdict")
    assert page.get_by_role("img", name="Rank 2: 2 queries, before 0").is_visible()


def test_the_table_sorts_and_filters(page, show):
    show(make_run([1, 3, None, 2, FAILED]))
    assert listed(page) == [f"query {number}" for number in (2, 1, 3, 0, 4)]
    page.get_by_role("button", name="mrr@10").click()
    assert listed(page) == [f"query {number}" for number in (0, 3, 1, 2, 4)]
    page.select_option("#tag", "odd")
    assert listed(page) == ["query 3", "query 1"]
    page.fill("#find", "QUERY 1")
    assert listed(page) == ["query 1"]
    page.select_option("#show", label="Failed (1)")
    assert page.inner_text("#shown") == "No query matches."


def test_a_row_opens_by_keyboard_to_both_rankings_and_the_diagnosis(page, show):
    change = compare(make_run([1]), make_run([None]))
    change.movers[0].cause, change.movers[0].evidence = "lost_term", "title no longer matches"
    show(change)
    page.focus("#find")
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator(".opener:focus").count():
            break
    page.keyboard.press("Enter")
    before, after = page.locator(".sides > div").all()
    assert before.locator(".hit").inner_text().split() == [
        "1",
        "The",
        "right",
        "thing",
        "good",
        "moved",
        "✓",
        "grade",
        "2",
    ]
    assert "The wrong thing" in after.locator(".hit").first.inner_text()
    assert before.bounding_box()["y"] == after.bounding_box()["y"]
    assert "title no longer matches" in page.inner_text(".opened")
    page.keyboard.press("Space")
    assert page.locator(".opened").count() == 0


def test_users_text_stays_text(page, show, tmp_path):
    for source in three_kinds(tmp_path, text=NASTY, name=NASTY):
        show(source)
        page.locator(".opener").first.click()
        assert page.locator("img").count() == 0
        assert "</script><img" in page.inner_text(".opened")
        assert "</script><img" in page.inner_text(".suite")


def test_nothing_overflows_a_phone(page, show, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    for source in three_kinds(tmp_path, text="long" * 60):
        show(source)
        page.locator(".opener").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_follows_the_colour_scheme(page, show):
    show(make_run([1]))
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_the_trend_line_breaks_at_a_gap(page, show, tmp_path):
    show(three_kinds(tmp_path)[-1])
    assert page.get_attribute(".chart.main path", "d").count("M") == 2
    assert page.locator(".chart.main .gap").count() == 1
    assert page.get_by_role("img", name="Gate failed: 1 run").is_visible()


def test_ten_thousand_queries_are_drawn_a_page_at_a_time(page, show):
    show(make_run([1, 2] * 5000))
    assert len(listed(page)) == 50
    page.click("#next")
    assert page.inner_text("#shown") == "51\u2013100 of 10,000"
    page.fill("#find", "query 9999")
    assert listed(page) == ["query 9999"]
