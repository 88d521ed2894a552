"""The service with no protocol over it."""

import asyncio
from itertools import repeat

import pytest

from headwater.base import paths
from headwater.base.work import collect
from headwater.service.diagnostics import LiveDiagnostics
from headwater.service.session import Session, WorkspaceChangedError
from headwater.workers.lanes import Lanes
from tests.support.folders import ORDERS, SHOP, write_files


@pytest.fixture
async def session(tmp_path):
    session = Session(asyncio.get_running_loop(), Lanes.for_batch())
    session.add_folder(paths.normal(write_files(tmp_path, SHOP)))
    yield session
    session.close()


async def test_diagnostics_follow_a_buffer(session, tmp_path):
    codes, orders = {}, paths.normal(tmp_path / "orders.sql")
    live = LiveDiagnostics(session, lambda path, found, _: codes.update({paths.name_of(path): [d.code for d in found]}))
    session.set_buffer(orders, ORDERS.replace("discount", "rebate"), 1)
    await session.run(live.publish_all())
    assert codes["sales.sql"] == ["unknown-column"]
    session.close_buffer(orders)
    await session.run(live.publish_all())
    assert codes == {"orders.sql": [], "sales.sql": [], "report.sql": []}


async def test_an_edit_ends_a_question(session, tmp_path):
    await session.index()
    asyncio.get_running_loop().call_soon(session.set_buffer, paths.normal(tmp_path / "orders.sql"), "", 1)
    with pytest.raises(WorkspaceChangedError):
        await session.run_unchanged(collect(repeat(None)))
