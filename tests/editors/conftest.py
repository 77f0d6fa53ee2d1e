import pytest
from neovim.driver import SCRIPTED_SERVER, Neovim, Script


@pytest.fixture
def nvim(tmp_path):
    """Before the plugin's `setup()`."""
    with Neovim(tmp_path) as nvim:
        yield nvim


@pytest.fixture
def server(nvim):
    """The scripted server, which starts when the first file is opened."""
    nvim.setup(cmd=SCRIPTED_SERVER)
    return Script(nvim)


@pytest.fixture
def running(nvim, server):
    """The same with a.py open, in Normal mode."""
    nvim.open("a.py")
    nvim.type("<Esc>")
    return server
