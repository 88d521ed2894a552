from tests.support.dbt import analysed

SCHEMA = """models:
  - name: shops
    columns:
      - name: code
unit_tests:
  - name: adds_up
    model: totals
    given:
      - input: ref('sales')
        rows:
          - { total: 1 }
      - input: ref('others')
        rows:
          - { total: 3 }
    expect:
      rows:
        - { twice: 2 }
"""


def test_a_name_that_a_later_entry_binds_is_not_listed_as_unknown(tmp_path):
    files = {"models/totals.sql": "select total * 2 as twice from {{ ref('sales') }}", "models/schema.yml": SCHEMA}
    files["models/others.sql"] = "select 1 as total"
    found = analysed(tmp_path, files).dependents("sales.total")
    assert [each.detail for each in found if "not analysed" in each.detail] == []
    assert any(each.consequence == "breaks" for each in found)
