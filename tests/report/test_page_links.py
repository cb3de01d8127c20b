"""The query table in a real browser: its address, finding, paging, and what an opened row shows."""

from rankcheck import compare
from tests.report.examples import listed, run_of, unjudged_change, weighted_run
from tests.support.making import NASTY, make_run


def in_view(locator):
    return locator.evaluate(
        "one => { const top = one.getBoundingClientRect().top; return top >= 0 && top < innerHeight }"
    )


def test_a_link_opens_one_query_on_whichever_page_it_is(page, show):
    address = show(make_run([1, 2] * 100))
    page.goto("about:blank")
    page.goto(f"{address}#query=q198")
    assert page.inner_text("#shown") == "151\u2013200 of 200"
    assert "id q198" in page.inner_text(".opened")
    assert in_view(page.locator(".opener", has_text="query 198"))
    page.goto(f"{address}#query=gone&show=nonsense&page=x&sort=what")
    page.get_by_text("The linked query, gone, is not here.").wait_for()
    assert len(listed(page)) == 50


def test_any_id_can_be_linked_from_the_biggest_drops_and_from_its_row(page, show):
    runs = make_run([1, 1]), make_run([1, 2])
    for run in runs:
        run.queries["a&b=c #d+é%20/"] = run.queries.pop("q1")
    show(compare(*runs))
    page.fill("#find", "hides every row")
    page.click(".query-link")
    assert "id a&b=c #d+é%20/" in page.inner_text(".opened")
    link = page.locator(".permalink").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    assert "id a&b=c #d+é%20/" in page.inner_text(".opened")


def test_filters_survive_reload_and_back(page, show):
    show(make_run([1, 3, None, 2, 5, None]))
    everything = listed(page)
    page.select_option("#tag", "odd")
    page.select_option("#show", label="Nothing relevant found (2)")
    page.locator("#find").press_sequentially("query 5")
    page.click(".opener")
    page.reload()
    assert (listed(page), page.input_value("#find"), page.locator(".opened").count()) == (["query 5"], "query 5", 1)
    page.go_back()
    page.wait_for_selector(".opened", state="detached")
    assert (page.input_value("#find"), page.input_value("#show")) == ("", "nothing-relevant")
    page.go_back()
    page.wait_for_selector(".opener >> text=query 3")
    assert listed(page) == ["query 5", "query 1", "query 3"]
    page.go_back()
    page.wait_for_selector(".opener >> text=query 0")
    assert listed(page) == everything


def test_the_order_and_the_page_survive_reload(page, show):
    show(make_run([1, 2] * 60))
    page.get_by_role("button", name="mrr@10").click()
    page.click("#next")
    before = listed(page)
    page.reload()
    assert (listed(page), before[0]) == (before, "query 100")


def test_paging_returns_to_the_first_row(page, show):
    show(make_run([1, 2] * 60))
    page.click("#next")
    assert in_view(page.locator(".opener").first)
    assert page.locator(".opener:focus").inner_text() == listed(page)[0]


def test_find_matches_words_in_any_order_and_without_accents(page, show):
    show(run_of(["a"] * 3, texts=["red desk lamp", "lamp, red", "café desk"]))
    for words, found in [
        ("lamp  RED", ["red desk lamp", "lamp, red"]),
        ("desk cafe", ["café desk"]),
        ("q1 red", ["lamp, red"]),
    ]:
        page.fill("#find", words)
        assert listed(page) == found


def test_the_document_that_moved_is_highlighted_on_both_sides_at_its_true_rank(page, show):
    grades = {"a": 3} | dict.fromkeys("bcdefghi", 1)
    change = compare(run_of(["ab"], grades), run_of(["zy"], grades))
    [mover] = change.movers
    mover.candidate_rank, mover.ranks, mover.outranked_by = 1285, "1 → 1,285", "z"
    show(change)
    page.click(".opener")
    before, after = page.locator(".sides > div").all()
    assert before.locator(".moved").inner_text().split()[:3] == ["1", "Title", "A"]
    assert after.locator(".moved").inner_text().split()[:3] == ["1,285", "Title", "A"]
    plain, moved = (
        one.evaluate("one => getComputedStyle(one).backgroundColor") for one in before.locator(".hit").all()[1::-1]
    )
    assert plain != moved
    assert "Title Z" in after.locator(".hit", has_text="rival").inner_text()
    after.get_by_text("4 more").click()
    assert after.locator(".relevant:visible").count() == len(grades)


def test_a_relevant_document_that_the_index_lacks_says_so(page, show):
    show(run_of(["a"], {"a": 1, "b": 1}, missing_documents=["b"]))
    page.click(".opener")
    assert "Title B" in page.locator(".hit", has_text="not in the index").inner_text()


def test_the_filters_count_worse_as_the_table_of_scores_does(page, show):
    grades = {"a": 1, "b": 1, "c": 0}
    change = compare(run_of(["ab", "ab", "ca"], grades), run_of(["cab", "ac", "ac"], grades))
    show(change)
    assert (change.metrics["mrr@10"].worse, change.metrics["mrr@10"].better) == (1, 1)
    options = page.locator("#show option").all_inner_texts()
    assert options[1:4] == ["Worse in mrr@10 (1)", "Worse in other metrics alone (1)", "Better in mrr@10 (1)"]


def test_with_weights_the_costliest_query_comes_first(page, show):
    show(weighted_run(["bca", "ba"]))
    assert listed(page) == ["query 1", "query 0"]
    first = page.locator(".query").first
    assert first.locator('[data-heading="Weight"]').inner_text() == "9"
    assert first.locator('[data-heading="Effect on the mean"]').inner_text() == "-0.4500"
    card = " ".join(page.locator(".card").first.inner_text().split())
    assert card.startswith("mrr@10, weighted 0.4833 Unweighted 0.4167")


def test_without_judgments_the_page_sets_the_results_side_by_side(page, show):
    show(unjudged_change())
    assert page.inner_text("h1") == "The results have changed, and need a look"
    assert page.locator(".query-link").all_inner_texts() == listed(page)[:2] == ["query 2", "query 1"]
    before, after = page.locator(".named > li").last.locator(".sides > div").all()
    assert before.locator(".unshared").inner_text().split() == ["3", "Title", "C", "gone"]
    assert after.locator(".unshared").inner_text().split() == ["3", "Title", "X", "new"]
    page.locator(".opener").first.click()
    text = page.inner_text("main").lower().replace("not which side is better", "")
    assert not [word for word in ("better", "worse", "mrr", "relevant") if word in text]


def test_users_text_stays_text_in_the_address(page, show):
    show(make_run([1, 2], text=NASTY))
    page.select_option("#tag", index=1)
    page.fill("#find", "<img")
    page.reload()
    assert (len(listed(page)), page.locator("img").count()) == (2, 0)
