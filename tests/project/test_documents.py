import pytest

from pagehook.project.documents import decode_text, decode_toml
from pagehook.project.problems import ContentError


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_byte_that_is_not_utf_8_is_reported_on_its_own_line(mark):
    with pytest.raises(ContentError, match="not UTF-8") as raised:
        decode_text(mark + b"one\n\xc4rger\n")
    assert raised.value.line == 2


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_toml_may_have_any_line_ends(end):
    assert decode_toml(end.join([b"# Ours", b"a = 1", b"b = 2"])) == {"a": 1, "b": 2}
