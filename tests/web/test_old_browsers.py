"""The linter holds the page to the oldest browsers that it serves."""

import json
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
ESLINT = FOLDER / "node_modules/.bin/eslint"
TOO_NEW = {
    "js": {
        "AbortSignal.timeout(1);": "AbortSignal.timeout",
        "URL.canParse('');": "URL.canParse",
        "Object.groupBy([]);": "Object.groupBy",
        "new CompressionStream();": "CompressionStream",
        "requestIdleCallback();": "requestIdleCallback",
        "window.requestIdleCallback();": "window.requestIdleCallback",
        "navigator.wakeLock.request();": "navigator.wakeLock",
        "document.body.showPopover();": ".showPopover",
        "[].toSorted();": ".toSorted",
        "/(?<!a)b/.test('');": "A lookbehind",
        "new (class { static { this.a = 1; } })();": "A static block",
    },
    "css": {
        "a { color: color-mix(in srgb, red, blue); }": "color-mix()",
        "a { container-name: b; }": "container-name",
        "a { grid-template-rows: subgrid; }": "grid-template-rows: subgrid",
        "a { width: 1cqw; }": "cqw",
        "a { height: 1lh; }": "lh",
        "a:modal { top: 0; }": ":modal",
        "a { & b { top: 0; } }": "Nesting",
        "@container (min-width: 1px) {}": "@container",
        "@media (width < 1px) {}": "A range",
    },
}


def lint(kind, lines, *options):
    """Return the messages, without the browsers that they list."""
    if not ESLINT.exists():
        pytest.skip("ESLint is missing; run: npm ci --prefix tests/web")
    command = [ESLINT, "--format", "json", "--stdin", "--stdin-filename", f"new.{kind}", *options]
    done = subprocess.run(
        command, input="\n".join(lines), capture_output=True, text=True, cwd=FOLDER
    )
    assert done.stderr == ""
    [report] = json.loads(done.stdout)
    return [found["message"].partition(" is not in ")[0] for found in report["messages"]]


@pytest.mark.parametrize("kind", TOO_NEW)
def test_what_an_oldest_browser_lacks_is_refused(kind):
    assert lint(kind, TOO_NEW[kind]) == list(TOO_NEW[kind].values())


def test_newer_syntax_is_refused():
    assert lint("js", ["/a/v.test('');"]) == ["Parsing error: Invalid regular expression flag"]


def test_a_dialog_is_what_rules_out_ios_before_15_4():
    script = ["export const open = (dialog) => dialog.showModal();"]
    older = {"support/script": ["error", {"oldest": {"safari_ios": "15.3"}, "allowed": []}]}
    assert lint("js", script) == []
    assert lint("js", script, "--rule", json.dumps(older)) == [".showModal"]
