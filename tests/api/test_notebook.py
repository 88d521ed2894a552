import pytest
from jupyter_client.manager import start_new_kernel

from tests.editors.tools import MARKUP_NAMES, MARKUP_SQL, chromium, expect, require


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """What a real kernel shows for each of two cells."""
    folder = tmp_path_factory.mktemp("kernel")
    cells = [
        f"import headwater; result = headwater.analyse(sql={MARKUP_SQL!r}, dialect='postgres'); result",
        "result.upstream('mixed.joined')",
    ]
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        manager, client = start_new_kernel(cwd=folder)
    messages = []
    try:
        for cell in cells:
            reply = client.execute_interactive(cell, timeout=120, output_hook=messages.append)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert not [message["content"] for message in messages if message["msg_type"] == "stream"]
    return [message["content"]["data"] for message in messages if message["msg_type"] == "execute_result"]


def test_a_kernel_shows_the_graph_and_readable_lists(outputs):
    graph, edges = outputs
    assert graph["text/plain"] == "<Analysis files=1 statements=2 unanalysed=0 errors=0>"
    assert 'sandbox="allow-scripts allow-downloads"' in graph["text/html"]
    assert edges["text/plain"].splitlines() == [
        f"markup.{name} -> mixed.joined (transformation)" for name in sorted(MARKUP_NAMES)
    ]


def test_a_browser_draws_it_apart_from_the_notebook(outputs):
    require("chromium")
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(outputs[0]["text/html"])
        expect(page.frame_locator("iframe").get_by_role("button", name=MARKUP_NAMES[0])).to_be_visible()
        assert page.evaluate("document.querySelector('iframe').contentDocument") is None
