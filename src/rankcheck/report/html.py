"""One self-contained page. Its policy allows no request, and no script but its own."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rankcheck.report import charts, numbers, plain_words
from rankcheck.report.query_table import query_table
from rankcheck.report.rows import tag_scores
from rankcheck.report.view import View
from rankcheck.wording import count, printable


def render(view: View) -> str:
    environment = Environment(
        loader=PackageLoader("rankcheck.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(numbers=numbers, charts=charts, words=plain_words, count=count)
    script = _asset("queries.js")
    return environment.get_template("page.html.j2").render(
        view=view,
        run=view.run,
        comparison=view.comparison,
        tags=tag_scores(view),
        data=Markup(query_table(view)),
        style=_asset("style.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> Markup:
    return Markup(files("rankcheck.report").joinpath("page", name).read_text(encoding="utf-8"))
