import sys
from unittest.mock import Mock

from velha_common.output import write_bytes


def test_a_write_that_is_cut_short_is_finished(monkeypatch):
    written, stdout = [], Mock()
    stdout.buffer.write = lambda data: written.append(bytes(data[:3])) or len(written[-1])
    monkeypatch.setattr(sys, "stdout", stdout)
    write_bytes(b"a whole drawing")
    assert b"".join(written) == b"a whole drawing"
