import codecs
import random

import pytest

from headwater.text.decoding import NotTextError, decode

WESTERN = "-- Größe, descrição: 5 €\r\nSELECT café FROM t;\n"
CHINESE = "-- 用户订单表 和 金额\nSELECT a FROM t; -- 年\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", [WESTERN, CHINESE, "SELECT '😀'"])
def test_unicode(text, encoding, mark):
    assert decode((mark + text).encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(WESTERN, "cp1252"), ("SELECT ação, opções", "cp1252"), ("SELECT\xa0\xa0\xa0\xa0a", "cp1252"), (CHINESE, "gbk")],
)
def test_legacy_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (codecs.BOM_UTF8 * 2 + b"SELECT 1", "SELECT 1"),
        (b"SELECT 1\x1a", "SELECT 1"),
        (b"SELECT 1" + bytes(100), "SELECT 1"),
        ("éééééé".encode() + b"\xff", "éééééé\ufffd"),
    ],
)
def test_blemishes(data, text):
    assert decode(data) == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(256)), random.Random(1).randbytes(999)])
def test_binary_is_refused(data):
    with pytest.raises(NotTextError):
        decode(data)
