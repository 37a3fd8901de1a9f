import pytest


@pytest.fixture
def write(tmp_path):
    """Saves a rule file, and gives its path."""

    def save(text, name="rules.logic"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return save
