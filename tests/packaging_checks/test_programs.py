import os
import subprocess
import sys

import pytest

from pdf_reading import pdf_text


def start(module, *arguments, **environment):
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=300)


def test_redirected_output_is_utf_8_under_a_windows_code_page(tmp_path):
    case = tmp_path / "case.toml"
    done = start("tokenworth.cli", "new", case, "--example", "billion-tokens", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0, done.stderr
    assert "−US$" in done.stdout.decode()


@pytest.mark.slow
def test_the_self_test_passes_and_leaves_the_users_data_alone(tmp_path, data_folder):
    done = start("tokenworth_desktop", "--self-test", tmp_path)
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert (done.returncode, report.splitlines()[-1]) == (0, "The self-test passed."), report
    assert "Łódź → Müller" in pdf_text((tmp_path / "quote.pdf").read_bytes())
    assert "DGX Station" in pdf_text((tmp_path / "business-case.pdf").read_bytes())
    assert list(data_folder.iterdir()) == []


def test_the_self_test_reports_errors_in_slots_and_messages_without_waiting(qapp, tmp_path, monkeypatch):
    from PySide6.QtCore import QTimer

    from tokenworth_desktop import self_test
    from tokenworth_desktop.widgets import dialogs

    def fail_in_a_slot():
        QTimer.singleShot(0, lambda: 1 / 0)
        self_test._pause()

    def show_a_message():
        dialogs.tell(None, "The disk is full.")

    def do_nothing():
        pass

    monkeypatch.setattr(self_test._Trial, "steps", lambda _: (fail_in_a_slot, show_a_message, do_nothing))
    assert self_test.run(qapp, tmp_path) == 1
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    for words in ("FAILED Fail in a slot", "ZeroDivisionError", "The disk is full.", "ok     Do nothing"):
        assert words in report
