"""Joining the page's modules, and making the document small."""

import pytest

from velha_server.web import minify, modules


def test_a_module_runs_once_and_after_those_that_it_imports():
    sources = {
        "/a.js": 'import { b } from "./in/b.js";\nimport { c } from "./c.js";\n',
        "/in/b.js": 'import { c } from "../c.js";\nexport const b = c;\n',
        "/c.js": "const own = 1;\nexport const c = own;\n",
    }
    assert minify.script(modules.join(sources, "/a.js")) == (
        "let[c]=(()=>{let own=1;let c=own;return[c]})();"
        "let[b]=(()=>{let b=c;return[b]})();"
        "let[]=(()=>{return[]})();"
    )


def test_two_exports_may_not_share_a_name():
    sources = {
        "/a.js": 'import { b } from "./b.js";\nexport const draw = b;\n',
        "/b.js": "export const b = 1;\nexport function draw() {}\n",
    }
    with pytest.raises(ValueError, match="exports draw"):
        modules.join(sources, "/a.js")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('// one\n/* a */ go("http://b; // c"); // d\n/** e\n */\n', 'go("http://b; // c");'),
        ("a = b / c / d; a /= 2;", "a=b/c/d;a/=2;"),
        (r'a.split(/[/"] , \/`/u, " , ");', r'a.split(/[/"] , \/`/u," , ");'),
        ("`a , ${b ? `{ ${f({ c })} }` : 'd }'} // e`;", "`a , ${b?`{ ${f({c})} }`:'d }'} // e`;"),
        ("return a + +b - -c + d++;", "return a+ +b- -c+d++;"),
        ("class A { #own = 1; b() { return this.#own; } }", "class Aa{#Aa=1;b(){return this.#Aa}}"),
        ('const MAX_MS = Aa;\nf("MAX_MS", `${MAX_MS}`);', 'let Ab=Aa;f("MAX_MS",`${Ab}`);'),
        ("const isOpen = seat.isOpen;", "let isOpen=seat.isOpen;"),
        ("const isOpen = { isOpen: 1 };", "let isOpen={isOpen:1};"),
        ("const room = 1;\nsend({ room });", "let room=1;send({room});"),
    ],
)
def test_a_script_loses_only_what_it_does_not_need(source, expected):
    assert minify.script(source) == expected


def test_a_style_keeps_its_strings_and_the_spaces_that_mean_something():
    source = '/* a */\na :is(b, c) > d {\n  content: "! ; "; /* e */\n  top: calc(1px + 2%);\n}\n'
    assert minify.style(source) == 'a :is(b,c)>d{content:"! ; ";top:calc(1px + 2%)}'
