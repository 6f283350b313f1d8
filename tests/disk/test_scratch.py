import subprocess
import sys
import tempfile

from openevolve_lite.disk import scratch

KILLED = """
import os
from openevolve_lite.disk import scratch
scratch.new_folder()
os.kill(os.getpid(), 9)
"""


def test_a_killed_process_leaves_its_folder_only_until_the_next_sweep(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (stranger := tmp_path / "openevolve-lite-my-own-notes").mkdir()
    with scratch.folder() as ours:
        subprocess.run([sys.executable, "-c", KILLED], check=False)
        assert len(list(tmp_path.iterdir())) == 3
        scratch.sweep.cache_clear()
        scratch.sweep()
        assert set(tmp_path.iterdir()) == {ours, stranger}
    assert not ours.exists()
