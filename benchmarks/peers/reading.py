"""The least that a script needs to read a benchmark's suite."""

import csv
import json
from pathlib import Path


def read_suite(path):
    suite, bodies, grades = json.loads(Path(path).read_bytes()), {}, {}
    clause = suite["request"]["query"]["multi_match"]
    with Path(path).with_name(suite["judgments"]).open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for id_, query, document, grade in rows:
            if id_ not in bodies:
                bodies[id_], grades[id_] = {"query": {"multi_match": clause | {"query": query}}}, {}
            grades[id_][document] = int(grade)
    return suite["index"], bodies, grades
