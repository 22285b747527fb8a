"""Drive a real JupyterLab, started by `course start`, in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from secrets import token_hex

from coursekit.start import copy_course

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PICTURE = "img.widget-image"


class Lab:
    def __init__(self, page, address, token):
        self.page, self.address, self.token = page, address, token

    def open(self, notebook=None):
        """Open a notebook, or whatever a learner sees first."""
        where = f"/lab/tree/{notebook}?reset&" if notebook else "/?"
        self.page.goto(f"{self.address}{where}token={self.token}")
        self.wait_for("?.sessionContext?.session?.kernel?.status === 'idle'")

    def wait_for(self, condition):
        self.page.wait_for_function(f"window.jupyterapp?.shell.currentWidget{condition}")

    def command(self, name, **args):
        run = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(run, [name, args])

    def run_all(self):
        self.command("notebook:run-all-cells")

    def move(self, explorer, key, control=0):
        """Press a key on a slider, and wait for the new picture."""
        picture = explorer.locator(PICTURE)
        picture.scroll_into_view_if_needed()
        before = picture.get_attribute("src")
        explorer.locator(".noUi-handle").nth(control).press(key)
        shown = "([img, old]) => img.src !== old && img.complete"
        self.page.wait_for_function(shown, arg=[picture.element_handle(), before])

    def explorers(self):
        return self.page.locator(".widget-vbox", has=self.page.locator(PICTURE))


@contextmanager
def running_lab(folder, command=(sys.executable, "-m", "coursekit"), scale=2, plain_jupyter=False):
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], token_hex()
    folder.mkdir(parents=True, exist_ok=True)
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--no-browser"]
    options += ["--expose-app-in-browser", "--ip=127.0.0.1"]
    arguments = [*command, "start", folder, "--", *options]
    if plain_jupyter:
        list(copy_course(folder))
        arguments = [sys.executable, "-m", "jupyterlab", folder, "--allow-root", *options]
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(folder / ".settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / ".workspaces"),
    }
    with open(folder / ".server.log", "w") as log:
        server = subprocess.Popen(arguments, env=environment, stdout=log, stderr=log)
    try:
        while not _listening(port):
            assert server.poll() is None, (folder / ".server.log").read_text()
            time.sleep(0.1)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            laptop = {"width": 1280, "height": 720}
            page = browser.new_page(viewport=laptop, device_scale_factor=scale)
            page.set_default_timeout(120_000)
            yield Lab(page, f"http://127.0.0.1:{port}", token)
    finally:
        server.terminate()
        server.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
