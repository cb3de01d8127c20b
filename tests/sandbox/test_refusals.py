"""The caller gets the engine that was asked for, or a message that says why not."""

import os
import socket
import sys
import tempfile

import pytest

from rankcheck.errors import InputError, SandboxError
from rankcheck.sandbox import sandbox


def refusal(kind=SandboxError, **options):
    with pytest.raises(kind) as caught, sandbox(**options):
        pass
    return str(caught.value)


@pytest.fixture
def dead_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def bare_machine(monkeypatch, tmp_path, dead_address):
    """No Docker, no network and nothing downloaded. Gives the folder that downloads would go to."""
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    for name in ("ELASTICSEARCH_IMAGE", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.setenv(name, f"http://{dead_address}")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"rankcheck-sandbox-{os.geteuid()}"


def test_a_named_image_is_never_replaced_by_opensearch(bare_machine, monkeypatch):
    assert "Cannot start the image mine:1: Docker is not running" in refusal(image="mine:1")
    monkeypatch.setenv("ELASTICSEARCH_IMAGE", "mine:2")
    assert "Cannot start the image mine:2: Docker is not running" in refusal()
    assert not bare_machine.exists()


@pytest.mark.needs("docker")
def test_an_image_that_cannot_be_fetched_is_announced_then_refused(dead_address):
    image, said = f"{dead_address}/none:1", []
    assert f"Docker could not start {image}" in refusal(image=image, say=said.append)
    assert said == [f"Downloading the Docker image {image} (once)..."]


def test_the_fallback_and_its_download_are_announced_and_a_failure_leaves_nothing(bare_machine, capsys):
    assert "Could not download OpenSearch 3.5 from conda-forge" in refusal()
    assert capsys.readouterr() == (
        "",
        "Using OpenSearch in place of Elasticsearch: Docker is not running.\n"
        f"Downloading OpenSearch 3.5 and Java 21 from conda-forge into {bare_machine}/opensearch-3.5 (once)...\n",
    )
    assert [path.name for path in bare_machine.iterdir()] == ["opensearch-3.5.lock"]


def test_nothing_is_run_from_a_folder_that_others_can_write_to(bare_machine):
    bare_machine.mkdir()
    bare_machine.chmod(0o777)
    assert "not a folder that only you can write to" in refusal(opensearch="3.5")


@pytest.mark.parametrize("module", ["rattler", "testcontainers"])
def test_without_the_extra_it_says_how_to_get_it(bare_machine, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[sandbox]"' in refusal()


def test_an_impossible_choice_is_refused(bare_machine):
    assert "Keep one" in refusal(InputError, image="mine:1", opensearch="3.5")
    assert "no OpenSearch '1.0'" in refusal(InputError, opensearch="1.0")
