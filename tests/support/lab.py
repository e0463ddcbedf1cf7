"""Start JupyterLab on the loopback interface, and open it in Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}
# Ask the application: a narrow window hides the toolbar's indicator in a menu.
KERNEL_IS_IDLE = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
)


@contextmanager
def open_chromium():
    """Yield a headless Playwright browser for the `chromium` on the PATH."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "install Chromium, and put `chromium` on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@contextmanager
def open_lab(directory, home):
    """Serve `directory`, and yield a function that opens one of its notebooks as a page."""
    for name, settings in SETTINGS.items():
        file = home / f"lab/user-settings/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    token = secrets.token_hex(16)
    environment = dict(
        JUPYTER_CONFIG_DIR=str(home), JUPYTER_RUNTIME_DIR=str(home), JUPYTER_TOKEN=token
    )
    server = subprocess.Popen(command, cwd=directory, env=os.environ | environment)
    try:
        for _ in range(600):
            if list(home.glob("jpserver-*-open.html")):
                break
            time.sleep(0.1)
        url = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
        with open_chromium() as browser:

            def open_notebook(name, width=1400, height=1000, zoom=1):
                viewport = {"width": round(width / zoom), "height": round(height / zoom)}
                page = browser.new_page(viewport=viewport, device_scale_factor=zoom)
                page.set_default_timeout(120_000)
                page.goto(f"{url}lab/tree/{name}?token={token}&reset")
                page.wait_for_function(KERNEL_IS_IDLE)
                return page

            yield open_notebook
    finally:
        server.terminate()
        server.wait(30)


def run_all(page):
    """Run all cells of the notebook in `page`, once its kernel is ready."""
    page.evaluate("""async () => {
        const context = jupyterapp.shell.currentWidget.sessionContext;
        await context.ready;
        await context.session.kernel.info;
        await jupyterapp.commands.execute("notebook:run-all-cells");
    }""")
