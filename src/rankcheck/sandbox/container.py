"""Elasticsearch in a container."""

import gc
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import TypeVar

from docker.errors import DockerException, ImageNotFound  # type: ignore[import-untyped]
from testcontainers.core.config import testcontainers_config
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient

from rankcheck.errors import SandboxError
from rankcheck.sandbox.node import LOOPBACK, version_when_ready, wait_for

HTTP_PORT = 9200

T = TypeVar("T")


def docker_problem() -> str | None:
    """Why no container can be used here, if none can."""
    # Docker's client leaks a socket that fails to connect, which would fail a caller's tests under `-W error`.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        problem = _ask_docker()
        gc.collect()
    return problem


def _ask_docker() -> str | None:
    try:
        docker = DockerClient(timeout=10)
        with closing(docker.client):
            docker.client.ping()
            host = docker.host()
    except (DockerException, OSError) as error:
        return "this user may not use Docker" if "Permission denied" in str(error) else "Docker is not running"
    if host not in ("localhost", LOOPBACK):
        return f"Docker runs on {host}, whose loopback cannot be reached from here"
    return None


def start_container(
    image: str, settings: Mapping[str, str], heap: str, say: Callable[[str], object], cleanup: ExitStack
) -> tuple[str, str]:
    """Start `image`, and return its URL and version."""
    try:
        container = configure(image, settings, heap)
        download(container, say)
        say(f"Starting {image} in a container...")
        launch(container, cleanup)
        return wait_for_container(container, lambda: _url_and_version(container))
    except (DockerException, OSError) as error:
        raise SandboxError(
            f"Docker could not start {image}: {getattr(error, 'explanation', None) or error}. "
            "Check the image's name and tag, and that `docker pull` can fetch it."
        ) from error


def configure(image: str, settings: Mapping[str, str], heap: str) -> DockerContainer:
    defaults = {"xpack.security.enabled": "false", "http.host": "0.0.0.0", "transport.host": LOOPBACK}
    container = DockerContainer(image, env={**defaults, **settings, "ES_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}"})
    publish(container, HTTP_PORT)
    return container


def publish(container: DockerContainer, port: int) -> None:
    # testcontainers' own methods publish on every interface.
    container.ports[str(port)] = (LOOPBACK, None)  # type: ignore[assignment]


def download(container: DockerContainer, say: Callable[[str], object]) -> None:
    images = container.get_docker_client().client.images
    reaper = [] if testcontainers_config.ryuk_disabled else [testcontainers_config.ryuk_image]
    for image in [container.image, *(testcontainers_config.hub_image_name_prefix + name for name in reaper)]:
        try:
            images.get(image)
        except ImageNotFound:
            say(f"Downloading the Docker image {image} (once)...")
            images.pull(image)


def launch(container: DockerContainer, cleanup: ExitStack) -> None:
    cleanup.callback(container.stop)
    # Off the main thread, Ctrl-C cannot land between Docker making the container and our learning its id.
    cleanup.enter_context(ThreadPoolExecutor(1)).submit(container.start).result()


def address(container: DockerContainer, port: int = HTTP_PORT) -> str:
    return f"{LOOPBACK}:{container.get_docker_client().port(container.get_container_id(), port)}"


def wait_for_container(container: DockerContainer, probe: Callable[[], T]) -> T:
    running = container.get_wrapped_container()

    def alive() -> bool:
        running.reload()
        return running.status in ("created", "running")

    return wait_for(probe, container.image, alive, lambda: running.logs().decode(errors="replace"))


def _url_and_version(container: DockerContainer) -> tuple[str, str]:
    url = f"http://{address(container)}"
    return url, version_when_ready(url)
