import json
import re

from tests.service import BAD, GOOD


def write_scenes(path, count):
    """Ids repeat, and some lines are broken."""
    facts = [GOOD, BAD, GOOD, "has(nut, 2) or has(nut, 1); has(bolt, 1)", GOOD]
    lines = [
        json.dumps({"id": f"=é\n{n % 50}", "facts": facts[n % 5]}) if n % 97 else "{" for n in range(count)
    ]
    path.write_text("\n".join(lines))
    return path


def timeless(text):
    """Results without their times, in any format, and without the text's line that names the setup."""
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.+-]+|    setup    \w+\n", "", text)
    return re.sub(r'(?m)"seconds": [-\d.e]+|(?<=[0-9a-f]{64}),[-\d.e]+', "", text).splitlines()
