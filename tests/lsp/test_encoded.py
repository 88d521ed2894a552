import json

from headwater.lsp.translation import encoded


def test_a_result_is_encoded_ahead_unless_utf8_cannot_hold_it():
    assert json.loads(bytes(encoded({"label": "größe", "path": ("a", "b")}))) == {"label": "größe", "path": ["a", "b"]}
    assert encoded({"label": "\ud800"}) == {"label": "\ud800"}
