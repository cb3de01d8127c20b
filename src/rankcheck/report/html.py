"""One self-contained page. Its policy allows no request, and no script but its own."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rankcheck.report import basis, changes, charts, highlights, numbers, plain_words, tags
from rankcheck.report.query_table import query_table
from rankcheck.report.view import View
from rankcheck.wording import count, printable

# One script in the end, in this order.
_SCRIPTS = ("elements.js", "columns.js", "detail.js", "table.js")


def render(view: View) -> str:
    return render_page(
        "page.html.j2",
        script='"use strict";\n' + "".join(map(_asset, _SCRIPTS)),
        view=view,
        run=view.run,
        comparison=view.comparison,
        data=Markup(query_table(view)),
    )


def render_page(template: str, script: str = "", **values: object) -> str:
    """`template` lies in `page/` and extends `base.html.j2`. `script` is the only one that the page may run."""
    environment = Environment(
        loader=PackageLoader("rankcheck.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["sentence"] = _sentence
    environment.globals.update(
        basis=basis,
        changes=changes,
        charts=charts,
        count=count,
        highlights=highlights,
        numbers=numbers,
        tags=tags,
        words=plain_words,
    )
    return environment.get_template(template).render(
        values,
        style=Markup(_asset("style.css") + _asset("phone.css") + _asset("print.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _sentence(message: str) -> Markup:
    """A message, with what it puts in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def _asset(name: str) -> str:
    return files("rankcheck.report").joinpath("page", name).read_text(encoding="utf-8")
