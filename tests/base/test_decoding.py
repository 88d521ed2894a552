import codecs
import io
import random

import pytest

from headwater.base.decoding import BLOCK_SIZE, Charset, NotTextError, codec_named, decode, decode_stream

WESTERN = "-- Größe, descrição: 5 €\r\nSELECT café FROM t;\n"
CHINESE = "-- 用户订单表 和 金额\nSELECT a FROM t; -- 年\n"
RUSSIAN = "CREATE TABLE Заказы (id int, Сумма int, Имя int);\n"


@pytest.mark.parametrize("named", [None, "cp1251"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", [WESTERN, CHINESE, "SELECT '😀' FROM orders", "SELECT a FROM t"])
def test_unicode_is_no_guess(text, encoding, mark, named):
    found, charset = decode((mark + text).encode(encoding), named)
    assert (found, charset.doubt(found)) == (text, "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(WESTERN, "cp1252"), ("SELECT ação, opções", "cp1252"), (CHINESE, "gb18030"), (RUSSIAN, "cp1251")],
)
def test_a_code_page_is_a_guess(text, encoding):
    assert decode(text.encode(encoding)) == (text, Charset(encoding, is_guess=True))


def test_a_named_encoding_is_doubted_only_where_it_does_not_fit():
    text, charset = decode("SELECT zażółć FROM t".encode("iso8859-2"), "iso8859-2")
    assert (text, charset.doubt(text)) == ("SELECT zażółć FROM t", "")
    text, charset = decode(b"SELECT '\x81' FROM t", "cp932")
    assert charset.doubt(text) == "some bytes of this file are not valid in cp932"


@pytest.mark.parametrize(
    ("data", "text"), [(b"", ""), (codecs.BOM_UTF8 * 2 + b"SELECT 1", "SELECT 1"), (b"SELECT 1\x1a", "SELECT 1")]
)
def test_blemishes(data, text):
    assert decode(data)[0] == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(256)), random.Random(1).randbytes(999)])
def test_binary_is_refused(data):
    with pytest.raises(NotTextError):
        decode(data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a\n" * BLOCK_SIZE + WESTERN, "cp1252"),
        ("a" * (BLOCK_SIZE - 1) + "é", "utf-8"),
        ("a" + "é" * BLOCK_SIZE, "utf-8"),
        ("SELECT a\n" * BLOCK_SIZE, "utf-16-le"),
    ],
    ids=["a late accent", "the only accent is cut", "the last of many is cut", "wide"],
)
def test_a_stream(text, encoding):
    assert decode_stream(io.BytesIO(text.encode(encoding)))[0].read() == text.replace("\r", "")


def test_names_of_encodings():
    names = {"Windows-1251": "cp1251", "windows1251": "cp1251", "shiftjis": "cp932", "Shift_JIS": "cp932"}
    names |= {"iso885915": "iso8859-15", "koi8u": "koi8-u", "windows874": "cp874", "utf8": "utf-8", "euckr": "cp949"}
    names |= {"macroman": "mac-roman", "utf16le": "utf-16-le", "utf8bom": "utf-8", "latin1": "iso8859-1"}
    assert {name: codec_named(name) for name in names} == names
    for name in ("klingon", "hex", "idna"):
        with pytest.raises(LookupError):
            codec_named(name)
