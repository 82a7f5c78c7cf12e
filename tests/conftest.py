import json
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file of the given name, and give its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def command(tmp_path):
    """Run `netharvest` in a scratch folder. Gives its JSON, or with `fails` its error message."""

    def run(*arguments, fails=False, as_json=True):
        line = [sys.executable, "-m", "netharvest", *map(str, arguments), *["--json"] * as_json]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        if fails:
            assert done.stdout == ""
            return done.stderr
        return json.loads(done.stdout) if as_json else done.stdout

    return run
