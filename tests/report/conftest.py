import pytest

from rankcheck import write_report


@pytest.fixture
def show(page, tmp_path):
    """Opens a report, and gives its address. Afterwards, the page must have made no request and logged no error."""
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    path = tmp_path / "report.html"

    def show(source):
        write_report(source, path)
        page.goto(path.as_uri())
        return path.as_uri()

    yield show
    assert (set(requests), errors) == ({path.as_uri()}, [])
