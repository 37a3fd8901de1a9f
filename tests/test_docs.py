"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from logicad_rules import loads

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page):
    """The prose before each fenced block, its language and its text."""
    return re.findall(r"(.*?)^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.S | re.M)


def examples(language):
    return [
        pytest.param(text, id=page.name)
        for page in PAGES
        for _, kind, text in blocks(page)
        if kind == language and page != TUTORIAL
    ]


@pytest.mark.parametrize("text", examples("logic"))
def test_rules_load(text):
    assert loads(text).file.rules


@pytest.mark.parametrize("text", examples("python"))
def test_python_runs(text, tmp_path):
    done = subprocess.run([sys.executable, "-c", text], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for prose, language, text in blocks(TUTORIAL):
        if language == "logic":
            Path(re.findall(r"Save this as `(.*?)`", prose)[-1]).write_text(text)
            continue
        for step in text.split("$ ")[1:]:
            command, *shown = step.splitlines()
            program, *arguments = shlex.split(command)
            if program == "cd":
                monkeypatch.chdir(*arguments)
                continue
            done = cli(*arguments)
            assert done.code != 2 and set(shown) <= {*done.out.splitlines(), *done.err.splitlines()}, done


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
