import asyncio

import pytest

from avatar.kiosk.versions import Versions
from avatar.processes import watching
from models.runtime import Runtime


@pytest.fixture
async def watched(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "_UNANNOUNCED_S", 600)
    monkeypatch.setattr(watching, "_SETTLE_S", 0.02)
    folder = tmp_path / "kiosk"
    folder.mkdir()
    stamp = Versions(folder, "test", Runtime(cache=tmp_path / "cache")).folder_stamp
    changes = watching.changes(folder, stamp, stamp())

    async def is_noticed(edit):
        coming = asyncio.ensure_future(anext(changes))
        await asyncio.sleep(0.2)
        assert not coming.done()
        edit()
        await asyncio.wait_for(coming, 20)

    yield folder, is_noticed
    await changes.aclose()


async def test_a_save_by_rename_and_a_folder_made_later_are_noticed(watched):
    folder, is_noticed = watched
    (folder / "draft.tmp").write_text("id")
    await is_noticed(lambda: (folder / "draft.tmp").replace(folder / "answers.csv"))
    await is_noticed(lambda: (folder / "documents/new").mkdir(parents=True))
    await is_noticed(lambda: (folder / "documents/new/rules.md").write_text("No dogs."))


async def test_a_change_that_the_system_does_not_report_is_noticed(watched, tmp_path, monkeypatch):
    folder, is_noticed = watched
    monkeypatch.setattr(watching, "_UNANNOUNCED_S", 0.1)
    await is_noticed(lambda: (folder / "answers.csv").symlink_to(tmp_path / "elsewhere.csv"))
    await is_noticed((tmp_path / "elsewhere.csv").touch)
    await is_noticed(lambda: (tmp_path / "elsewhere.csv").write_text("id"))


async def test_a_file_is_not_taken_while_it_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "_SETTLE_S", 0)
    sizes = [1, 2, 3, 3]
    changes = watching.changes(tmp_path, lambda: sizes.pop(0), 0)
    await anext(changes)
    await changes.aclose()
    assert sizes == []
