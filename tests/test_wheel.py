"""A plain install of the built wheel, outside the checkout."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
FOLDERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]


@pytest.fixture(scope="module", autouse=True)
def without_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", "dist", "."], cwd=copy, check=True
    )
    (built,) = (copy / "dist").iterdir()
    return built


@pytest.fixture(scope="module")
def plain(wheel, tmp_path_factory):
    home = tmp_path_factory.mktemp("plain")
    venv.create(home / "venv", with_pip=True)
    scripts = home / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([scripts / "python", "-m", "pip", "install", "-q", wheel], check=True)
    Image.new("RGB", (8, 8)).save(home / "photo.png")
    (home / "box.facts").write_text("left(apple, 1); left(nectarine, 1)")

    def run(*arguments):
        return subprocess.run(
            [scripts / "logicad-rules", *arguments], cwd=home, capture_output=True, text=True
        )

    return run


def test_the_wheel_has_every_file(wheel):
    expected = {
        f"{package.replace('.', '/')}/{path.relative_to(ROOT / folder).as_posix()}"
        for package, folder in FOLDERS.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert expected - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_the_engine_needs_no_extra(plain):
    checked = plain("check", "box.facts", "--rules", "breakfast_box")
    assert checked.returncode == 1 and "left(apple, 1) and left(nectarine, 1)" in checked.stdout
    for verb in ("compile", "lint", "test"):
        assert plain(verb, "measured/juice_bottle").returncode == 0
    assert plain("diff", "breakfast_box", "breakfast_box").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("check photo.png --rules breakfast_box", "vlm"),
        ("check photo.png --rules measured/screws_block", "vision"),
        ("demo", "vision"),
        ("measure measured/screws_block photo.png", "vision"),
        ("learn measured/screws_block photo.png -o out.logic", "vision"),
        ("prepare measured/screws_block", "vision"),
        ("serve --rules breakfast_box", "serve"),
        ("check box.facts --rules breakfast_box --cluster 127.0.0.1:1", "cluster"),
    ],
)
def test_a_missing_extra_names_its_command(plain, arguments, extra):
    done = plain(*arguments.split())
    assert done.returncode == 2
    assert f'-m pip install "logicad-rules[{extra}]"' in done.stdout + done.stderr


def test_the_named_command_adds_the_extra_to_this_install(plain, monkeypatch):
    monkeypatch.setenv("PIP_QUIET", "0")
    (command,) = re.findall("run `(.*)`", plain("serve", "--rules", "breakfast_box").stderr)
    done = subprocess.run([*shlex.split(command), "--dry-run"], capture_output=True, text=True, check=True)
    (added,) = re.findall("Would install (.*)", done.stdout)
    assert "fastapi" in added and "logicad" not in added
