"""Run `course ARGS` from a clone, first setting up .venv with the tested versions."""

from __future__ import print_function  # so that even Python 2 reaches the message below

import sys

if sys.version_info < (3, 11):
    sys.exit("This course needs Python 3.11 or newer, and this is %d.%d." % sys.version_info[:2])

import ast
import hashlib
import os
import re
import signal
import subprocess
import venv
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# The tests live apart, because nbgrader adds its panels to any JupyterLab beside it.
NEEDS = {"test": (".venv-test", ".[test]"), "site": (".venv", ".[site]")}
USUAL = (".venv", ".")
# uv does not read pip's settings: each one, the variable that tells uv, and how that parts a list.
FOR_UV = [
    ("index-url", "UV_DEFAULT_INDEX", None),
    ("extra-index-url", "UV_INDEX", " "),
    ("find-links", "UV_FIND_LINKS", ","),
    ("trusted-host", "UV_INSECURE_HOST", " "),
    ("cert", "SSL_CERT_FILE", None),
    ("client-cert", "SSL_CLIENT_CERT", None),
    ("proxy", "HTTP_PROXY", None),
    ("proxy", "HTTPS_PROXY", None),
]
# In groups that share little, so that they load side by side.
LIBRARIES = ["sklearn.linear_model", "lessonlib.data, lessonlib.explorer", "jupyterlab.labapp"]
CHATTER = re.compile(rb" [-+~] | *Download(ing|ed) |Using Python | *Buil(ding|t) ")


def set_up(folder, target):
    """Make sure that the environment in `folder` holds `target`, and return its Python."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed.txt"  # written last, so a set-up that was cut short has none
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pins.txt", "pyproject.toml"))
    version = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()
    installed = stamp.read_text().split() if stamp.exists() and python.exists() else []
    if version in installed and target in installed:
        return python
    print("Setting up %s. This happens once." % folder.name, flush=True)
    stamp.unlink(missing_ok=True)
    # Borrowing this Python's pip saves seconds of unpacking another.
    can_lend_pip = bool(find_spec("pip")) and Path(sys.prefix).resolve() != folder
    if not installed:
        venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=not can_lend_pip)
    pip = [sys.executable if can_lend_pip else python, "-m", "pip", "--python", python]
    if ".[test]" in installed and target != ".[test]":  # the first edition kept the tests here
        run(pip + ["uninstall", "--quiet", "--yes", "nbgrader"])
    install(python, pip, ["--constraint", "pins.txt", "--editable", target, "pip"])
    point_to_clone(folder)
    load_libraries(python)
    stamp.write_text(" ".join([version, ".", target]))
    return python


def install(python, pip, wanted):
    quietly = ["install", "--quiet", "--disable-pip-version-check"]
    run(pip + quietly + ["--no-compile", "--constraint", "pins.txt", "uv"])
    options, variables = uv_settings(run(pip + ["config", "list"], stdout=subprocess.PIPE).stdout)
    command = [python, "-m", "uv", "pip", "install", "--python", python] + options + wanted
    with subprocess.Popen(command, cwd=ROOT, env=variables, stderr=subprocess.PIPE) as uv:
        for line in uv.stderr:
            if not CHATTER.match(line):
                sys.stderr.buffer.write(line)
                sys.stderr.flush()
    if uv.returncode:  # pip has ways to an index that uv lacks, such as a keyring
        print("Trying pip instead of uv. This takes a few minutes.", flush=True)
        run(pip + quietly + wanted)


def uv_settings(pip_config):
    """The options and variables that send uv where pip goes, from `pip config list`."""
    pip = {}
    for section in (rb"global", rb"install", rb":env:"):  # the later one wins
        for key, value in re.findall(rb"(?m)^%b\.([\w-]+)=(.+)" % section, pip_config):
            pip[key.decode()] = ast.literal_eval(value.decode().strip())
    places = map(os.path.expanduser, pip.get("find-links", "").split())
    # A folder that is not there only draws a warning from pip, but it stops uv.
    pip["find-links"] = " ".join(p for p in places if "://" in p or (ROOT / p).exists())
    # Like pip, trust the system's certificates, and look in every index for a pinned version.
    variables = {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-first-match"}
    if os.name == "nt":
        variables["UV_LINK_MODE"] = "copy"  # OneDrive refuses hard links
    variables.update(os.environ)
    for key, name, separator in FOR_UV:
        if pip.get(key):
            variables[name] = separator.join(pip[key].split()) if separator else pip[key]
    is_offline = pip.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
    return ["--no-index"] * is_offline, variables


def point_to_clone(folder):
    """By a relative path, since Python 3.11 on Windows misreads an accent in a .pth file."""
    for file in folder.glob("[Ll]ib/**/site-packages/*regularization_course.pth"):
        file.write_text(os.path.relpath(ROOT, file.parent))


def load_libraries(python):
    """Prove that they work, and compile them: uv does not, and the marking sandbox cannot."""
    print("Loading the libraries.", flush=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda names: run([python, "-c", "import " + names]), LIBRARIES))


def run(command, **options):
    variables = dict(os.environ, PYTHONIOENCODING="utf-8")
    return subprocess.run(command, cwd=ROOT, env=variables, check=True, **options)


def main(arguments):
    # Containers set this, as pip compiles what it installs. Here every import would compile anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    folder, target = NEEDS.get("".join(arguments[:1]), USUAL)
    try:
        python = set_up(ROOT / folder, target)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit("The set-up did not finish (see above). Run the same command to try again.")
    command = [str(python), "-m", "coursekit"] + arguments
    if os.name != "nt":
        os.execv(python, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command to handle
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main(sys.argv[1:])
