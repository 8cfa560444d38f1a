import pytest

from toolselect.recordings.draws import Draw

ID = "0123456789abcdef0123"


@pytest.mark.parametrize(
    ("draw", "written"),
    [(Draw(number=2), "repeat 2"), (Draw(number=3, pair=ID), f"confirm 3 of {ID}"), (Draw(after=ID), f"after {ID}")],
)
def test_a_draw_is_written_as_format_1_spells_it(draw, written):
    assert str(draw) == written
    assert Draw.parse(written) == draw


@pytest.mark.parametrize("written", ["repeat", "repeat 2 ", "repeat -1", f"confirm 3 {ID}", f"after {ID[1:]}"])
def test_no_other_text_is_a_draw(written):
    assert Draw.parse(written) is None
