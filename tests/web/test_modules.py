"""Joining the page's modules."""

from velha_server.web import modules


def test_comments_are_left_out_but_never_the_code_beside_them():
    source = '// one\n/* a */ go("http://b"); // c\n  stop();\n  /** two\n   *  three */\n'
    joined = modules.join({"/a.js": source}, "/a.js")
    assert '{\n/* a */ go("http://b");\nstop();\nreturn' in joined
