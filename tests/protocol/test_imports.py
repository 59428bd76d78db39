import subprocess
import sys


def test_reading_messages_loads_only_the_games_values():
    code = "import sys, velha_protocol.codec, velha_shapes.remote; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith("velha_game.")] == ["velha_game.values"]
