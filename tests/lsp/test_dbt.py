"""A dbt project through the protocol."""

from lsprotocol import types as lsp

from tests.support.editor import editing
from tests.support.folders import write_files

MODEL = "models/takings.sql"
FILES = {
    "dbt_project.yml": "name: shop\n",
    "seeds/orders.csv": "id,cents\n",
    "macros/units.sql": "{% macro units(c) %}{{ c }} / 100{% endmacro %}\n",
    MODEL: "select {{ units('cents') }} as amount from {{ ref('orders') }}\n",
}


async def test_templates_follow_keystrokes_and_the_disk(tmp_path):
    async with editing(write_files(tmp_path, FILES)) as editor:
        editor.open(MODEL)
        (place,) = await editor.client.text_document_definition_async(lsp.DefinitionParams(**editor.at(MODEL, "units")))
        assert editor.place(place.uri, place.range) == ("macros/units.sql", "units")

        editor.replace(MODEL, "cents", "pence")
        await editor.shows((MODEL, "pence"))
        write_files(tmp_path, {"seeds/orders.csv": "id,pence\n"})
        await editor.shows()

        editor.replace(MODEL, "orders", "kept")
        await editor.shows((MODEL, "kept"))
        write_files(tmp_path, {"snapshots/kept.yml": "snapshots: [{name: kept, relation: ref('orders')}]\n"})
        await editor.shows()
