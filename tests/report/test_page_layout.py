"""The page on a phone, on paper, and with a trend, in a real browser."""

import pytest

from rankcheck import compare
from tests.report.examples import history_of, listed, night, run_of, undecided, unjudged_change, weighted_run
from tests.support.making import make_run

PHONE = {"width": 360, "height": 700}
# Pairs of visible pieces of text whose boxes cross. Boxes are shrunk to about the height of their letters.
OVERPRINTED = """() => {
  const boxes = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    if (!node.data.trim() || !node.parentElement.checkVisibility() || node.parentElement.closest(".tall")) continue;
    range.selectNode(node);
    for (const box of range.getClientRects()) boxes.push([box, node]);
  }
  const cross = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
    && a.top + a.height / 4 < b.bottom - b.height / 4 && b.top + b.height / 4 < a.bottom - a.height / 4;
  return boxes.flatMap(([a, one], at) =>
    boxes.slice(0, at).filter(([b, other]) => one !== other && cross(a, b)).map(([, other]) => [one.data, other.data]));
}"""
SCROLLS_SIDEWAYS = (
    "[document.documentElement, ...document.querySelectorAll('.scroll')].some(one => one.scrollWidth > one.clientWidth)"
)


def bad_deploy(folder):
    return history_of(folder, night(0, [1, 1]), night(1, [1, 1], boost=4), night(2, [2, None], "standard", boost=4))


def test_each_mark_says_what_changed_and_which_rule_broke(page, show, tmp_path):
    show(bad_deploy(tmp_path / "history"))
    failed, query, mapping = page.locator(".lane title").all_text_contents()
    assert failed.startswith("2026-03-03 02:30 UTC: regressed (max_drop mrr@10")
    assert "fell by 0.7500" in failed
    assert (query.startswith("2026-03-02 02:30 UTC: query changed"), "1 → 4" in query) == (True, True)
    assert "english → standard" in mapping
    page.locator(".lane a").last.dispatch_event("click")
    row = page.inner_text("#runs tr:target")
    assert all(part in row for part in ("2026-03-03", "max_drop mrr@10", "english → standard"))


def test_the_panel_of_changes_names_its_two_runs(page, show, tmp_path):
    show(bad_deploy(tmp_path / "history"))
    panel = page.locator(".panel", has=page.get_by_role("heading", name="What changed", exact=True))
    assert "the reference of 2026-03-01 02:30 UTC to the latest run of 2026-03-03 02:30 UTC" in panel.inner_text()


def test_every_run_has_a_name_of_its_own(page, show, tmp_path):
    seconds = (0, 5, 5.1, 120)
    show(history_of(tmp_path / "history", *(night(second / 86400, [1]) for second in seconds)))
    names = [name.removeprefix("2026-03-01 ") for name in page.locator("#runs tbody th").all_inner_texts()]
    assert names == ["02:32 UTC", "02:30:05 UTC (2)", "02:30:05 UTC (1)", "02:30:00 UTC"]
    assert page.locator(".chart.main .dates span").all_inner_texts() == ["03-01 02:30", "03-01 02:32"]


def test_a_history_without_judgments_trends_its_empty_queries(page, show, tmp_path):
    show(history_of(tmp_path / "history", run_of(["ab", "ab", "ab", ""]), run_of(["xy", "xy", "xy", ""])))
    assert page.locator("figcaption").all_inner_texts() == [
        "Share of queries with no hits",
        "Overlap with the reference",
    ]
    assert page.locator('#runs [data-heading="No hits"]').all_inner_texts() == ["25%", "25%"]
    assert page.get_by_role("img", name="Undecided: 1 run").is_visible()
    assert "mrr" not in page.inner_text("main")


def test_undecided_has_the_colour_of_neither_a_pass_nor_a_failure(page, show):
    colours = []
    for change in (undecided(), compare(make_run([1]), make_run([1])), compare(make_run([1]), make_run([2]))):
        show(change)
        colours.append(page.locator(".status").evaluate("one => getComputedStyle(one).color"))
    assert len(set(colours)) == 3


def test_an_option_in_a_message_is_set_as_code(page, show):
    show(undecided())
    assert page.inner_text(".verdict code") == "--unrated FILE"


def test_print_keeps_headings_all_runs_and_the_filter(page, show, tmp_path):
    show(history_of(tmp_path / "history", *(night(number, [1, 2] * 60) for number in range(20))))
    page.select_option("#tag", "odd")
    page.fill("#find", "query")
    page.emulate_media(media="print", color_scheme="dark")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(listed(page)) == 60
    assert page.inner_text("#active-filter") == "Filtered: tag odd; with the words “query”."
    assert page.locator("#active-filter").is_visible()
    assert page.locator("#query-table thead th").all_inner_texts()[:2] == ["Query", "First relevant"]
    # A heading is repeated on each sheet only outside any box that scrolls.
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(one => getComputedStyle(one).overflow == 'visible')"
    )
    assert page.locator(".tall").evaluate("one => one.scrollHeight <= one.clientHeight")
    assert page.locator("#runs tbody tr:visible").count() == 20
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(24, 29, 39)"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(listed(page)) == 50


def test_a_phone_shows_every_figure_and_no_zero_in_a_worse_row(page, show):
    page.set_viewport_size(PHONE)
    grades = {"a": 1, "b": 1, "c": 0}
    show(compare(run_of(["ab", "ab"], grades), run_of(["ac", "c"], grades)))
    for row in page.locator(".query").all():
        assert row.locator(".down:visible").count() >= 2
        assert "0.0000" not in row.inner_text().split()
    assert page.locator(".changes td:visible").count() == page.locator(".changes td").count()


def test_a_tiny_fall_is_not_shown_as_zero(page, show):
    grades = {"a": 1, "b": 0}
    show(compare(run_of(["a", "a"], grades, [1, 99999]), run_of(["ba", "a"], grades, [1, 99999])))
    assert page.locator('[data-heading="Effect on the mean"]').first.inner_text() == "-0.000005"
    assert page.locator(".card .down").first.inner_text() == "-0.000005"


@pytest.mark.parametrize("width", [320, 700, 1200])
def test_no_label_overprints_and_no_table_scrolls_sideways(page, show, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 700})
    deep = {"metrics": ["mrr@100", "ndcg@10"]}
    sources = [
        compare(make_run([1, 2, 3, 4] * 1000, **deep), make_run([2, 1, 4, 3] * 1000, **deep)),
        compare(weighted_run(["ab", "ab"]), weighted_run(["bca", "ba"])),
        unjudged_change(last=""),
        bad_deploy(tmp_path / "history"),
    ]
    for source in sources:
        show(source)
        page.locator(".opener").first.click()
        assert page.evaluate(OVERPRINTED) == []
        assert not page.evaluate(SCROLLS_SIDEWAYS)
