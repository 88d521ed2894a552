import pytest

from headwater.index import layout
from headwater.index.scripts import script_of
from tests.support.indexes import source_file


def test_migrations_are_in_natural_order():
    names = ["V1__a.sql", "V1_1__b.sql", "V1.2__c.sql", "V2__d.sql", "V10__e.sql"]
    scripts = [script_of(source_file(name, ""), None) for name in reversed(names)]
    assert [script.file.relative_path for script in layout.in_order(scripts)] == names


@pytest.mark.parametrize(
    ("name", "is_undo"),
    [
        ("m/001_a/down.sql", True),
        ("m/001_a.down.sql", True),
        ("m/003_a_rollback.sql", True),
        ("m/U2__a.sql", True),
        ("rollback/a.sql", True),
        ("m/003_a_down.sql", True),
        ("m/V3__scale-down.sql", False),
        ("reports/drill_down.sql", False),
        ("m/V3__add_down_votes.sql", False),
    ],
)
def test_rollbacks_are_known_by_their_names(name, is_undo):
    assert layout.is_undo(source_file(name, "")) is is_undo


@pytest.mark.parametrize(
    ("one", "other", "are_a_series"),
    [
        ("m/1_a.sql", "m/2_b.sql", True),
        ("m/2019-02-26_a/up.sql", "m/2020-01-01_b/up.sql", True),
        ("m/V1.0/01_a.sql", "m/V1.1/01_b.sql", True),
        ("m/1_a.sql", "n/2_b.sql", False),
        ("m/1_a.sql", "m/views.sql", False),
        ("m/1_a.sql", "m/3d_models.sql", False),
    ],
)
def test_a_series_is_the_versioned_entries_of_one_folder(one, other, are_a_series):
    assert (layout.timeline_of(source_file(one, "")) == layout.timeline_of(source_file(other, ""))) is are_a_series
