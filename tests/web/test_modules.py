"""Joining the page's modules."""

from velha_server.web import modules


def test_comments_are_left_out_but_never_the_code_beside_them():
    code = '/* a */ go("http://b"); // c\nstop();\n'
    joined = modules.join({"/a.js": f"// one\n{code}  /** two\n   *  three */\n"}, "/a.js")
    assert f"{{\n{code}return" in joined
