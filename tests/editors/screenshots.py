"""Takes the pictures in docs/images again, in real VS Code: `python -m tests.editors.screenshots`."""

import shutil
import tempfile
from pathlib import Path

from tests.editors.tools import PROJECT, SAMPLES, expect
from tests.editors.workbench import open_workbench

IMAGES = PROJECT / "docs" / "images"
SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.hover.above": False,
    "window.commandCenter": False,
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.layoutControl.enabled": False,
}


def take(code, name):
    code.page.wait_for_timeout(1000)
    code.page.screenshot(path=IMAGES / f"{name}.png")


def drag(code, start, end):
    code.page.mouse.move(*start)
    code.page.mouse.down()
    code.page.mouse.move(*end, steps=3)
    code.page.mouse.up()
    code.page.wait_for_timeout(500)


def take_all(code):
    code.go_to("customer_value.sql", "lifetime_value")
    expect(code.page.locator(".codelens-decoration")).to_contain_text("dependent")
    code.page.mouse.move(0, 0)
    expect(code.hover()).to_contain_text("raw.orders.discount")
    take(code, "hover")

    code.go_to("paid_orders.sql", "discount")
    code.command("Headwater: Find Dependents")
    expect(code.rows("Dependents").first).to_be_visible()
    side_bar = code.page.locator(".part.sidebar").bounding_box()
    drag(code, (side_bar["x"] + side_bar["width"], 300), (480, 300))
    code.page.locator(".pane-header", has_text="Sources").click()
    code.rows("Dependents").filter(has_text="amount - discount").click()
    take(code, "dependents")

    code.page.set_viewport_size({"width": 1440, "height": 960})
    code.command("View: Toggle Primary Side Bar Visibility")
    code.go_to("paid_orders.sql", "net")
    code.command("Headwater: Show Lineage Graph")
    expect(code.graph.locator(".chosen")).to_be_attached()
    code.command("Toggle Vertical/Horizontal Editor Layout")
    editor = code.page.locator(".editor-group-container").first.bounding_box()
    drag(code, (700, editor["y"] + editor["height"]), (700, 270))
    code.graph.get_by_role("button", name="Fit").click()
    take(code, "graph")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(SAMPLES / "shop", Path(scratch, "shop"))
        page = {"viewport": {"width": 1100, "height": 620}, "device_scale_factor": 1.5}
        with open_workbench(Path(scratch), folder, settings=SETTINGS, is_trusted=True, **page) as workbench:
            take_all(workbench)
