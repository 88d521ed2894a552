import pytest


@pytest.fixture
def code(window, request):
    """The `window` of the test's own module, with a screenshot of how each test left it."""
    yield window
    window.page.screenshot(path=window.home / f"{request.node.name}.png")
    window.page.keyboard.press("Escape")
