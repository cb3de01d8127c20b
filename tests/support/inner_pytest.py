"""Run a user's pytest session with the plugin."""

import os
import subprocess
import sys

from tests.support.pages import ROOT


def run_pytest(folder, *arguments, **variables):
    """The plugin is named, and nothing is loaded by entry point, so it is the same whether or not that is installed."""
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("PYTEST_ADDOPTS", "CI", "BUILD_NUMBER")
    }
    environment = inherited | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"} | variables
    command = [sys.executable, "-m", "pytest", "-p", "rankcheck.pytest_plugin", "-o", f"pythonpath={ROOT}", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
