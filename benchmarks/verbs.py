"""Every other verb, reader and report, at one size and at ten times that, through the command and the library."""

import json
import random
import sys
from datetime import timedelta
from itertools import groupby
from operator import itemgetter

import inputs
import openpyxl
from clicks import write_log
from timing import RANKCHECK, in_turn, row

from rankcheck import History, read_judgments, score

SIZES = (1000, 10_000)


def write_judgments(folder, rows):
    queries = [(key, list(group)) for key, group in groupby(rows, itemgetter(0, 1))]
    inputs.write_table(folder / "j.csv", rows)
    (folder / "j.qrels").write_text("".join(f"{id_} 0 {hit} {grade}\n" for id_, _, hit, grade in rows))
    (folder / "j.ranklib").write_text("".join(f"{g} qid:{id_} # {hit} {text}\n" for id_, text, hit, g in rows))
    quepid = [
        {"query_text": key[1], "ratings": [{"doc_id": r[2], "rating": r[3]} for r in own]} for key, own in queries
    ]
    (folder / "j.json").write_text(json.dumps({"queries": quepid}))
    cases = [{"id": key[0], "query": key[1], "ratings": {r[2]: r[3] for r in own}} for key, own in queries]
    inline = "".join(f"  - {json.dumps(case)}\n" for case in cases)
    (folder / "j.yaml").write_text('index: x\nrequest: {query: {match: {title: "{{query}}"}}}\ncases:\n' + inline)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in [("query_id", "query", "doc_id", "grade"), *rows]:
        sheet.append(cells)
    book.save(folder / "j.xlsx")


def write_logs(folder, rows):
    """Twenty lines of a query log, and 100 impressions, for each query."""
    (folder / "queries.log").write_text("".join(f"{text}\n" for _, text, _, _ in rows))
    write_log(folder / "clicks.csv", 5 * len(rows))
    (folder / "search.yaml").write_text("judgments: j.csv\n")


def write_runs(folder, days):
    rng, cases = random.Random(4), read_judgments(folder / "j.csv")
    for name in ("a", "b"):
        run = score(cases, {case.id: rng.sample([*case.ratings, *"vwxyz"], 10) for case in cases}, name="bench")
        run.save(folder / f"{name}.json")
    history = History(folder / "history")
    for _ in range(days):
        run.created += timedelta(days=1)
        history.add(run)


def jobs(folder):
    """By name: the command's arguments, and the same through the library, as `r`."""
    a, b, out = folder / "a.json", folder / "b.json", folder / "out"
    first, second = (f"r.Run.load({str(path)!r})" for path in (a, b))
    found = {}
    for kind in ("csv", "qrels", "ranklib", "json", "xlsx", "yaml"):
        path, call = folder / f"j.{kind}", "Suite.load" if kind == "yaml" else "read_judgments"
        found[f"`validate`, {kind}"] = ["validate", path], f"r.{call}({str(path)!r})"
    log, clicks = folder / "queries.log", folder / "clicks.csv"
    found["`validate`, a query log"] = ["validate", log], f"r.Suite(queries={str(log)!r})"
    found["`clicks`"] = ["clicks", clicks, "--force", "-o", f"{out}.csv"], f"r.judgments_from_clicks({str(clicks)!r})"
    found["`run --search`"] = (
        ["run", folder / "search.yaml", "--search", "peers.service:search"],
        f"r.evaluate(r.Suite.load({str(folder / 'search.yaml')!r}), search=lambda case: list(case.ratings))",
    )
    found["`compare`"] = ["compare", a, b], f"r.compare({first}, {second})"
    for kind in ("html", "md", "xml", "csv", "prom", "trec"):
        found[f"`report`, {kind}"] = ["report", a, "-o", f"{out}.{kind}"], f"r.write_report({first}, '{out}.{kind}')"
    for kind in ("csv", "xlsx"):
        call = f"r.write_unrated({first}, '{out}.{kind}', overwrite=True)"
        found[f"`unrated`, {kind}"] = ["unrated", a, "--force", "-o", f"{out}.{kind}"], call
    history = f"r.History({str(folder / 'history')!r})"
    found["`report`, history"] = (
        ["report", folder / "history", "-o", f"{out}.html"],
        f"r.write_report({history}, '{out}.html')",
    )
    found["`accept`"] = ["accept", folder / "history"], f"{history}.accept()"
    return found


def verbs(folder, rounds):
    documents, sized = inputs.corpus(20_000), []
    for queries in SIZES:
        (own := folder / f"verbs-{queries}").mkdir()
        rows = list(inputs.judgments(documents, queries))
        write_judgments(own, rows)
        write_logs(own, rows)
        write_runs(own, days=365_000 // queries)
        sized.append(jobs(own))
    print()
    row("work", *(f"{door}, {size:,} queries" for size in SIZES for door in ("command", "library")))
    for name in sized[0]:
        commands = []
        for arguments, call in (one[name] for one in sized):
            commands += [[RANKCHECK, *arguments], [sys.executable, "-c", f"import rankcheck as r; {call}"]]
        row(name, *(f"{one.seconds:.2f} s" for one in in_turn(commands, rounds)))
