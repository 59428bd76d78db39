import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save a bot in the current folder. By default it takes the first free cell."""
    monkeypatch.chdir(tmp_path)

    def save(name, source="def choose(game):\n    return game.legal_moves[0]\n"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return path.relative_to(tmp_path)

    return save
